package io.melisma.batch;

import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Piece;
import io.melisma.random.Draws;
import java.util.List;

/** The batches of some pieces whose rows are shuffled together. Any of them can be made at any time, and again. */
public final class BlockBatches {
    private final Collator collator;
    private final Block block;
    private final int[] cuts;
    private final int[] turns;

    /** There must be a piece, and {@code mostRows} must be 1 or more. */
    public BlockBatches(
            List<Piece> pieces, Layout layout, Budget budget, Pool.Shuffle shuffle, Draws draws, long mostRows) {
        Arranger arranger = Arranger.of(layout, budget, shuffle);
        Arranger.Order order = (purpose, count) -> draws.named(purpose).permutation(count, 0);
        List<Pooled> all =
                pieces.stream().map(piece -> Pooled.unstored(piece, layout)).toList();
        collator = new Collator(layout);
        block = arranger.arrange(
                new Block(all, pieces.stream().mapToInt(Piece::rows).sum()), order, mostRows);
        cuts = block.cuts(budget);
        turns = arranger.turns(cuts.length - 1, order);
    }

    public int rows() {
        return block.size();
    }

    public int count() {
        return turns.length;
    }

    public Collated make(int batch) {
        return block.collate(cuts[turns[batch]], cuts[turns[batch] + 1], collator);
    }
}

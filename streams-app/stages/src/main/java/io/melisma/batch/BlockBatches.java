package io.melisma.batch;

import io.melisma.pipeline.Layout;
import io.melisma.random.Draws;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The batches of some pieces whose rows are shuffled together. Any of them can be made at any time, and again. Several
 * parts are mixed so that each stretch of the batches has them in the same shares.
 */
public final class BlockBatches {
    private final Collator collator;
    private final Block block;
    private final int[] rows;
    private final int[] cuts;
    private final int[] turns;

    /** If it has pieces, it must be allowed a row. Rows of the first {@code whole} pieces are the last to be left out. */
    public record Part(List<Pooled> pieces, int whole, long mostRows) {}

    /** Some part must have a piece. */
    public BlockBatches(List<Part> parts, Layout layout, Budget budget, Pool.Shuffle shuffle, Draws draws) {
        Arranger arranger = Arranger.of(layout, budget, shuffle);
        List<Block> drawn = new ArrayList<>();
        rows = new int[parts.size()];
        for (int number = 0; number < parts.size(); number++) {
            Part part = parts.get(number);
            Draws own = number == 0 ? draws : draws.named("part " + number);
            for (List<Pooled> pieces : List.of(
                    part.pieces().subList(0, part.whole()),
                    part.pieces().subList(part.whole(), part.pieces().size()))) {
                if (!pieces.isEmpty() && rows[number] < part.mostRows()) {
                    Block some = arranger.draw(
                            new Block(
                                    pieces,
                                    pieces.stream().mapToInt(Pooled::waiting).sum()),
                            order(own),
                            part.mostRows() - rows[number]);
                    for (int row = 0; number > 0 && row < some.size(); row++) {
                        some.pooled(row).part = number;
                    }
                    rows[number] += some.size();
                    drawn.add(some);
                }
            }
        }
        collator = new Collator(layout);
        block = arranger.group(drawn.size() == 1 ? drawn.get(0) : Block.interleave(drawn));
        cuts = block.cuts(budget);
        turns = arranger.turns(cuts.length - 1, order(draws));
        if (drawn.size() > 1 && arranger.isBucketed()) {
            balance();
        }
    }

    public int rows(int part) {
        return rows[part];
    }

    public int count() {
        return turns.length;
    }

    public Collated make(int batch) {
        return block.collate(cuts[turns[batch]], cuts[turns[batch] + 1], collator);
    }

    /** How many of a batch's rows each part has. */
    public int[] rowsByPart(int batch) {
        int[] counts = new int[rows.length];
        for (int row = cuts[turns[batch]]; row < cuts[turns[batch] + 1]; row++) {
            counts[block.pooled(row).part]++;
        }
        return counts;
    }

    private static Arranger.Order order(Draws draws) {
        return (purpose, count) -> draws.named(purpose).permutation(count, 0);
    }

    /** Grouping by length sorts the parts apart again if their lengths differ, and a shuffle evens that out only roughly. */
    private void balance() {
        double[][] surplus = new double[turns.length][];
        for (int batch = 0; batch < turns.length; batch++) {
            int[] counts = rowsByPart(batch);
            double share = (double) IntStream.of(counts).sum() / block.size();
            surplus[turns[batch]] = IntStream.range(0, rows.length)
                    .mapToDouble(part -> counts[part] - share * rows[part])
                    .toArray();
        }
        double[] sum = new double[rows.length];
        for (int batch = 0; batch < turns.length; batch++) {
            // The batches that are left add up to the opposite of the sum, so one of them pulls it back.
            int next = batch;
            while (next < turns.length - 1 && product(sum, surplus[turns[next]]) > 0) {
                next++;
            }
            int swapped = turns[batch];
            turns[batch] = turns[next];
            turns[next] = swapped;
            double[] taken = surplus[turns[batch]];
            Arrays.setAll(sum, part -> sum[part] + taken[part]);
        }
    }

    private static double product(double[] one, double[] other) {
        double product = 0;
        for (int i = 0; i < one.length; i++) {
            product += one[i] * other[i];
        }
        return product;
    }
}

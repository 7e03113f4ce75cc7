package io.melisma.batch;

import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Piece;
import java.util.Arrays;
import java.util.Collection;
import java.util.stream.IntStream;

/** References to the oldest rows of a lane, which are put in order and cut into batches. No token is moved meanwhile. */
final class Block {
    private final Pooled[] pieces;
    private int[] pieceOf;
    private int[] rowOf;

    Block(Collection<Pooled> lane, int rows) {
        pieces = lane.toArray(Pooled[]::new);
        pieceOf = new int[rows];
        rowOf = new int[rows];
        int at = 0;
        for (int piece = 0; at < rows; piece++) {
            for (int row = pieces[piece].sent; row < pieces[piece].piece.rows() && at < rows; row++) {
                pieceOf[at] = piece;
                rowOf[at++] = row;
            }
        }
    }

    int size() {
        return pieceOf.length;
    }

    Pooled pooled(int index) {
        return pieces[pieceOf[index]];
    }

    int row(int index) {
        return rowOf[index];
    }

    void reorder(int[] order) {
        int[] newPieces = new int[order.length];
        int[] newRows = new int[order.length];
        for (int i = 0; i < order.length; i++) {
            newPieces[i] = pieceOf[order[i]];
            newRows[i] = rowOf[order[i]];
        }
        pieceOf = newPieces;
        rowOf = newRows;
    }

    /** A stable sort, so that rows of one length stay shuffled. */
    void sortByLength() {
        long[] keys = new long[pieceOf.length];
        Arrays.setAll(keys, i -> (long) pieces[pieceOf[i]].tokens << 32 | i);
        Arrays.sort(keys);
        reorder(Arrays.stream(keys).mapToInt(key -> (int) key).toArray());
    }

    /** Where each batch starts, and then where the last one ends. Each is as long as the budget allows. */
    int[] cuts(Budget budget) {
        IntStream.Builder cuts = IntStream.builder().add(0);
        int[] countedAt = new int[pieces.length];
        Arrays.fill(countedAt, -1);
        for (int start = 0; start < pieceOf.length; ) {
            start = endOfBatch(start, budget, countedAt);
            cuts.add(start);
        }
        return cuts.build().toArray();
    }

    private int endOfBatch(int start, Budget budget, int[] countedAt) {
        int[] extents = pieces[pieceOf[start]].extents.clone();
        long originBytes = 0;
        int capacity = 0;
        int end = start;
        while (end < pieceOf.length) {
            if (countedAt[pieceOf[end]] != start) {
                Pooled next = pieces[pieceOf[end]];
                countedAt[pieceOf[end]] = start;
                Collator.widen(extents, next.extents);
                originBytes += next.originBytes;
                capacity = budget.capacity(extents, originBytes);
            }
            if (end - start >= Math.max(1, capacity)) {
                break;
            }
            end++;
        }
        return end;
    }

    Batch collate(int start, int end, Collator collator) {
        Piece[] selected = new Piece[end - start];
        Arrays.setAll(selected, i -> pieces[pieceOf[start + i]].piece);
        return collator.collate(selected, Arrays.copyOfRange(rowOf, start, end));
    }
}

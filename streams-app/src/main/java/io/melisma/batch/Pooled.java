package io.melisma.batch;

import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Packing;
import io.melisma.pipeline.Piece;
import org.jspecify.annotations.Nullable;

/** A stored piece, measured once, and how many of its first rows have been sent. */
final class Pooled {
    /** What the objects around a small piece take on the heap. */
    private static final int OVERHEAD_BYTES = 400;

    final Piece piece;
    final int slot;
    final int storedLength;
    final int[] extents;
    final int tokens;
    final int originBytes;
    private final long rowBytes;
    private final @Nullable Packing packing;
    int sent;

    Pooled(int slot, byte[] stored, Layout layout, Budget budget) {
        this(StoredFormat.decode(stored), slot, stored.length, layout, budget);
    }

    private Pooled(Piece piece, int slot, int storedLength, Layout layout, Budget budget) {
        this.piece = piece;
        this.slot = slot;
        this.storedLength = storedLength;
        this.extents = layout.extents(piece);
        this.tokens = layout.tokens(extents);
        this.rowBytes = budget.rowBytes(extents);
        this.originBytes = Budget.originBytes(piece);
        this.packing = layout.packing().orElse(null);
    }

    /** A packed row on its way into a batch. It never joins a lane, so its slot is not read. */
    static Pooled unstored(Piece row, Layout layout, Budget budget) {
        return new Pooled(row, Integer.MAX_VALUE, 0, layout, budget);
    }

    int waiting() {
        return piece.rows() - sent;
    }

    int heapBytes() {
        return storedLength + OVERHEAD_BYTES;
    }

    /** The tokens of the next rows to be sent. A fragment counts only the cells that it takes. */
    long nextTokens(int rows) {
        if (packing == null) {
            return (long) rows * tokens;
        }
        long cells = 0;
        for (int row = sent; row < sent + rows; row++) {
            cells += packing.cells(piece, row);
        }
        return cells;
    }

    /** About how much output the next rows make. */
    long nextBytes(int rows) {
        return packing == null
                ? rows * rowBytes
                : nextTokens(rows) * (rowBytes / packing.capacity() + 1) + (long) rows * originBytes;
    }
}

package io.melisma.batch;

import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Piece;

/** A stored piece, measured once, and how many of its first rows have been sent. */
final class Pooled {
    /** What the objects around a small piece take on the heap. */
    private static final int OVERHEAD_BYTES = 400;

    final Piece piece;
    final int slot;
    final int storedLength;
    final int[] extents;
    final int tokens;
    final long rowBytes;
    final int originBytes;
    int sent;

    Pooled(int slot, byte[] stored, Layout layout, Budget budget) {
        this.piece = StoredFormat.decode(stored);
        this.slot = slot;
        this.storedLength = stored.length;
        this.extents = layout.extents(piece);
        this.tokens = layout.tokens(extents);
        this.rowBytes = budget.rowBytes(extents);
        this.originBytes = Budget.originBytes(piece);
    }

    int waiting() {
        return piece.rows() - sent;
    }

    int heapBytes() {
        return storedLength + OVERHEAD_BYTES;
    }
}

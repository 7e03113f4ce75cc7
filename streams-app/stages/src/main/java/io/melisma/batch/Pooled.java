package io.melisma.batch;

import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Packing;
import io.melisma.pipeline.Piece;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A piece, measured once, and how many of its first rows have been sent. It waits as its stored bytes, and is decoded
 * only when it is needed: one array costs the garbage collector and the processor's cache far less than many objects.
 */
public final class Pooled {
    /** What the objects around a small piece take on the heap. */
    private static final int OVERHEAD_BYTES = 400;

    final byte[] stored;
    final int[] extents;
    final int tokens;
    final int origins;
    final int originBytes;
    private final int rows;
    private final long rowBytes;
    private final @Nullable Packing packing;
    private @Nullable Piece decoded;
    int sent;
    int slot;
    /** In a feed that mixes, the number of its part. */
    int part;
    /** When it joined the pool. That is not stored, so a restored piece has waited longer than any limit. */
    long since = Long.MIN_VALUE;

    Pooled(Piece piece, byte[] stored, Layout layout, ToLongFunction<int[]> rowBytes) {
        this(piece, stored, layout, rowBytes, Budget.originBytes(piece));
    }

    private Pooled(Piece piece, byte[] stored, Layout layout, ToLongFunction<int[]> rowBytes, int originBytes) {
        this.stored = stored;
        this.extents = layout.extents(piece);
        this.tokens = layout.tokens(extents);
        this.origins = piece.origins().size();
        this.originBytes = originBytes;
        this.rows = piece.rows();
        this.rowBytes = rowBytes.applyAsLong(extents);
        this.packing = layout.packing().orElse(null);
    }

    /** A piece of a feed's block. Its batches stay the same when its record moves to another line. */
    public static Pooled ofFeed(Piece piece, Layout layout) {
        return new Pooled(piece, StoredFormat.encode(0, piece), layout, extents -> 0, Budget.steadyOriginBytes(piece));
    }

    /** A piece that goes straight into a batch. It never joins a lane, so nothing reads its bytes, slot or size. */
    static Pooled unstored(Piece piece, Layout layout) {
        Pooled pooled = new Pooled(piece, new byte[0], layout, extents -> 0, Budget.steadyOriginBytes(piece));
        pooled.decoded = piece;
        return pooled;
    }

    Piece piece() {
        decoded = peek();
        return decoded;
    }

    /** The same, but the objects are not kept. */
    Piece peek() {
        return decoded == null ? StoredFormat.decode(stored) : decoded;
    }

    int heapBytes() {
        return stored.length + OVERHEAD_BYTES;
    }

    int waiting() {
        return rows - sent;
    }

    /** The tokens of the next rows to be sent. A fragment counts only the cells that it takes. */
    long nextTokens(int count) {
        if (packing == null) {
            return (long) count * tokens;
        }
        long cells = 0;
        for (int row = sent; row < sent + count; row++) {
            cells += packing.cells(piece(), row);
        }
        return cells;
    }

    /** About how much output the next rows make. */
    long nextBytes(int count) {
        return packing == null
                ? count * rowBytes
                : nextTokens(count) * (rowBytes / packing.capacity() + 1) + (long) count * originBytes;
    }
}

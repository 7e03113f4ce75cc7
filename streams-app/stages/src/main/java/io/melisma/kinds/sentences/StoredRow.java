package io.melisma.kinds.sentences;

import io.melisma.tensor.PackedInts;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the arrays of a piece mean. A sentence and a window of sentences have the same form: a header, then the
 * subwords, columns and word ids of the source, and the same of the target. Pieces are stored, so add only at the end.
 */
final class StoredRow {
    private static final int POSITION = Side.SLOTS;
    static final int ARRAYS = 7;

    private StoredRow() {}

    static List<PackedInts> arrays(int position, int[] extents, Half source, Half target) {
        int[] header = new int[Side.SLOTS + 1];
        System.arraycopy(extents, 0, header, 0, Side.SLOTS);
        header[POSITION] = position;
        return List.of(
                PackedInts.of(header),
                source.subwords(),
                source.columns(),
                source.words(),
                target.subwords(),
                target.columns(),
                target.words());
    }

    /**
     * From tokenize to docify, a sentence may have more arrays, which are never stored: one that counts the separators in
     * the source's own text, and then the whole sentence again as it is behind a separator, if that differs.
     */
    static List<PackedInts> forDocify(List<PackedInts> row, int separators, List<PackedInts> following) {
        return separators == 0 && following.isEmpty()
                ? row
                : Stream.of(row, List.of(PackedInts.of(separators)), following)
                        .flatMap(List::stream)
                        .toList();
    }

    static int separators(List<PackedInts> row) {
        return row.size() > ARRAYS ? row.get(ARRAYS).get(0) : 0;
    }

    /** The sentence as it is behind a separator. */
    static List<PackedInts> following(List<PackedInts> row) {
        return row.size() > ARRAYS + 1 ? row.subList(ARRAYS + 1, row.size()) : opening(row);
    }

    /** The sentence as it is at the start of a row. */
    static List<PackedInts> opening(List<PackedInts> row) {
        return row.size() > ARRAYS ? row.subList(0, ARRAYS) : row;
    }

    static int position(List<PackedInts> row) {
        return row.get(0).get(POSITION);
    }

    static int extent(List<PackedInts> row, int slot) {
        return row.get(0).get(slot);
    }

    static int[] extents(List<PackedInts> row) {
        int[] extents = new int[Side.SLOTS];
        row.get(0).copyTo(0, extents, 0, Side.SLOTS);
        return extents;
    }

    static Half half(List<PackedInts> row, Side side) {
        int first = side == Side.SOURCE ? 1 : 4;
        return new Half(row.get(first), row.get(first + 1), row.get(first + 2));
    }

    /**
     * One side's arrays. Those of a table that the side lacks are empty.
     *
     * @param words ids, or for a vocabulary that has none, what its vectors are made from
     */
    record Half(PackedInts subwords, PackedInts columns, PackedInts words) {
        static final Half NONE = new Half(PackedInts.EMPTY, PackedInts.EMPTY, PackedInts.EMPTY);
    }
}

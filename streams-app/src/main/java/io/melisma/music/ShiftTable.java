package io.melisma.music;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * What each id becomes under each shift, worked out once from the names. Only the columns in which something moves are
 * listed. An id whose new name is missing maps to itself, and forbids that shift.
 */
final class ShiftTable {
    static final int MIN_SHIFT = -5;
    static final int MAX_SHIFT = 6;
    static final int SHIFTS = MAX_SHIFT - MIN_SHIFT + 1;

    // The low bits of a limit are the shifts that an id forbids.
    private static final long HAS_PITCH = Long.MIN_VALUE;

    private final int width;
    private final int[] columns;
    private final int[] starts;
    // Both are indexed by start of the column + 2 * id + drum mark; entries has one such plane for each shift.
    private final long[] limits;
    private final int[] entries;

    ShiftTable(MusicVocabulary vocabulary) {
        this.width = vocabulary.width();
        this.columns = IntStream.range(0, width)
                .filter(column -> vocabulary.names(column).stream()
                        .anyMatch(name -> !TokenNames.shifted(name, 1).equals(name)))
                .toArray();
        this.starts = new int[width];
        int plane = 0;
        for (int column : columns) {
            starts[column] = plane;
            plane += 2 * vocabulary.names(column).size();
        }
        this.limits = new long[plane];
        this.entries = new int[SHIFTS * plane];
        for (int column : columns) {
            list(vocabulary, column);
        }
    }

    private void list(MusicVocabulary vocabulary, int column) {
        List<String> names = vocabulary.names(column);
        for (int id = 0; id < names.size(); id++) {
            boolean pitch = TokenNames.isPitch(names.get(id));
            long limit = pitch ? HAS_PITCH : 0;
            for (int shift = MIN_SHIFT; shift <= MAX_SHIFT; shift++) {
                OptionalInt moved = vocabulary.id(column, TokenNames.shifted(names.get(id), shift));
                limit |= moved.isPresent() ? 0 : bit(shift);
                entries[index(start(shift, column), id, 0)] = moved.orElse(id);
                entries[index(start(shift, column), id, 1)] = pitch ? id : moved.orElse(id);
            }
            limits[index(starts[column], id, 0)] = limit;
            limits[index(starts[column], id, 1)] = pitch ? 0 : limit;
        }
    }

    int width() {
        return width;
    }

    /** The columns in which something moves. Not a copy. */
    int[] columns() {
        return columns;
    }

    /** The new ids, at each {@link #index}. Not a copy. */
    int[] entries() {
        return entries;
    }

    int start(int shift, int column) {
        if (shift < MIN_SHIFT || shift > MAX_SHIFT) {
            throw new IllegalArgumentException("shift %d is outside %d..%d".formatted(shift, MIN_SHIFT, MAX_SHIFT));
        }
        return (shift - MIN_SHIFT) * limits.length + starts[column];
    }

    static int index(int start, int id, int drum) {
        return start + 2 * id + drum;
    }

    /** In rising order, and never without 0. */
    int[] allowedShifts(Ids ids, byte[] drums, int position, int steps) {
        long limit = 0;
        for (int column : columns) {
            int start = starts[column];
            for (int step = position; step < position + steps; step++) {
                limit |= limits[index(start, ids.get(step * width + column), drums[step])];
            }
        }
        if ((limit & HAS_PITCH) == 0) {
            return new int[] {0};
        }
        int[] allowed = new int[SHIFTS - Long.bitCount(limit & ~HAS_PITCH)];
        for (int shift = MIN_SHIFT, count = 0; shift <= MAX_SHIFT; shift++) {
            if ((limit & bit(shift)) == 0) {
                allowed[count++] = shift;
            }
        }
        return allowed;
    }

    private static long bit(int shift) {
        return 1L << (shift - MIN_SHIFT);
    }
}

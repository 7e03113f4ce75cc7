package io.melisma.pipeline;

import java.util.AbstractList;
import java.util.List;
import java.util.function.Function;

/**
 * The origins of rows that are shuffled together. A song is listed in hundreds of their batches, so the table also keeps
 * each origin as it was encoded. It serves one thread.
 */
public final class OriginTable {
    /** Thousands of the longest origins would take 40 MB, which no limit of the pool counts. */
    private static final int LONGEST_KEPT = 256;

    private final Origin[] origins;
    private final byte[][] encoded;

    public OriginTable(int size) {
        origins = new Origin[size];
        encoded = new byte[size][];
    }

    public void set(int number, Origin origin) {
        origins[number] = origin;
    }

    /** The origins with these numbers, which must have been set. */
    public List<Origin> list(int[] numbers) {
        return new Selection(numbers);
    }

    /** Each of the origins as {@code encoder} gives it, which must always be the same function. */
    public static byte[][] encode(List<Origin> origins, Function<Origin, byte[]> encoder) {
        return origins instanceof Selection selection
                ? selection.encode(encoder)
                : origins.stream().map(encoder).toArray(byte[][]::new);
    }

    private final class Selection extends AbstractList<Origin> {
        private final int[] numbers;

        Selection(int[] numbers) {
            this.numbers = numbers;
        }

        @Override
        public Origin get(int index) {
            return origins[numbers[index]];
        }

        @Override
        public int size() {
            return numbers.length;
        }

        byte[][] encode(Function<Origin, byte[]> encoder) {
            byte[][] all = new byte[numbers.length][];
            for (int i = 0; i < all.length; i++) {
                all[i] = encoded[numbers[i]];
                if (all[i] == null) {
                    all[i] = encoder.apply(get(i));
                    if (all[i].length <= LONGEST_KEPT) {
                        encoded[numbers[i]] = all[i];
                    }
                }
            }
            return all;
        }
    }
}

package io.melisma.batch;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a value of any size in entries that fit a broker's default message limit, since each entry is also a record of
 * the changelog. Every chunk but the last is full, so the last may be empty.
 */
public final class Chunks {
    public static final int SIZE = 768 * 1024;

    private Chunks() {}

    public static int count(byte[] value) {
        return value.length / SIZE + 1;
    }

    /** Gives each chunk with its key to {@code entries}, and returns how many there are. */
    public static int write(byte[] key, byte[] value, BiConsumer<byte[], byte[]> entries) {
        int count = count(value);
        for (int chunk = 0; chunk < count; chunk++) {
            int end = Math.min(value.length, (chunk + 1) * SIZE);
            entries.accept(key(key, chunk), count == 1 ? value : Arrays.copyOfRange(value, chunk * SIZE, end));
        }
        return count;
    }

    /** Whether an entry with this key starts a value. */
    public static boolean isFirst(byte[] entryKey) {
        return ByteBuffer.wrap(entryKey).getShort(entryKey.length - Short.BYTES) == 0;
    }

    /** The key of the value that an entry belongs to. */
    public static byte[] owner(byte[] entryKey) {
        return Arrays.copyOf(entryKey, entryKey.length - Short.BYTES);
    }

    public static byte @Nullable [] find(Store store, byte[] key) {
        byte[] first = store.get(key(key, 0));
        return first == null || first.length < SIZE ? first : get(store, key);
    }

    public static byte[] get(Store store, byte[] key) {
        byte[] last = chunk(store, key, 0);
        if (last.length < SIZE) {
            return last;
        }
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        whole.writeBytes(last);
        for (int chunk = 1; last.length == SIZE; chunk++) {
            last = chunk(store, key, chunk);
            whole.writeBytes(last);
        }
        return whole.toByteArray();
    }

    /** Deletes the chunks from the one numbered {@code from} up to, but not including, {@code to}. */
    public static void delete(Store store, byte[] key, int from, int to) {
        for (int chunk = from; chunk < to; chunk++) {
            store.delete(key(key, chunk));
        }
    }

    private static byte[] chunk(Store store, byte[] key, int chunk) {
        byte[] value = store.get(key(key, chunk));
        if (value == null) {
            throw new IllegalStateException(
                    "the state store lacks chunk %d of %s".formatted(chunk, Arrays.toString(key)));
        }
        return value;
    }

    private static byte[] key(byte[] key, int chunk) {
        return ByteBuffer.allocate(key.length + Short.BYTES)
                .put(key)
                .putShort((short) chunk)
                .array();
    }
}

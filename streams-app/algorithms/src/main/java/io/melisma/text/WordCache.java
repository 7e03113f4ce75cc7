package io.melisma.text;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the subwords of a bounded number of words, and finds them from a span without making a string. Threads
 * share it without locks: entries are immutable, and a lost or unseen write only costs another miss.
 *
 * <p>A word moves up one place in its set when it is found, and a new one replaces the last. So common words are found
 * first, and the many that come only once share the last place.
 */
final class WordCache {
    private static final int WAYS = 4;
    private static final int LONGEST_WORD = 64;

    private final @Nullable Entry[] entries;
    private final int sets;

    WordCache(int capacity) {
        sets = capacity / WAYS;
        entries = new Entry[sets * WAYS];
    }

    /**
     * Sets {@code ids[i]} to the subwords of word {@code i}, or to {@code missing}. Most entries have left the
     * processor's cache, so a first loop does no more than reach them, many at once.
     */
    void getAll(Words words, int[][] ids, int[] missing) {
        WordKeys keys = words.keys();
        for (int word = 0; word < words.count(); word++) {
            Entry likeliest = sets == 0 ? null : entries[firstSlot(keys, word)];
            ids[word] = likeliest == null ? missing : likeliest.ids;
        }
        for (int word = 0; word < words.count(); word++) {
            int[] found = get(words, word);
            ids[word] = found == null ? missing : found;
        }
    }

    int @Nullable [] get(Words words, int word) {
        if (sets == 0) {
            return null;
        }
        WordKeys keys = words.keys();
        int first = firstSlot(keys, word);
        for (int slot = first; slot < first + WAYS; slot++) {
            Entry entry = entries[slot];
            if (entry != null && entry.startsAs(keys, word) && entry.endsAs(words, word)) {
                if (slot > first) {
                    entries[slot] = entries[slot - 1];
                    entries[slot - 1] = entry;
                }
                return entry.ids;
            }
        }
        return null;
    }

    void put(Words words, int word, int[] ids) {
        if (sets == 0 || words.end(word) - words.start(word) > LONGEST_WORD || get(words, word) != null) {
            return;
        }
        int first = firstSlot(words.keys(), word);
        int way = 0;
        while (way < WAYS - 1 && entries[first + way] != null) {
            way++;
        }
        entries[first + way] = new Entry(words, word, ids);
    }

    private int firstSlot(WordKeys keys, int word) {
        return (int) ((keys.hash(word) * sets) >>> Integer.SIZE) * WAYS;
    }

    private static final class Entry {
        final long head;
        final long middle;
        final long tail;
        final int shape;
        final char @Nullable [] rest;
        final int[] ids;

        Entry(Words words, int word, int[] ids) {
            WordKeys keys = words.keys();
            this.head = keys.head(word);
            this.middle = keys.middle(word);
            this.tail = keys.tail(word);
            this.shape = keys.shape(word);
            int from = words.start(word) + WordKeys.INLINE_CHARS;
            this.rest = from < words.end(word) ? Arrays.copyOfRange(words.chars(), from, words.end(word)) : null;
            this.ids = ids;
        }

        boolean startsAs(WordKeys keys, int word) {
            long chars = (head ^ keys.head(word)) | (middle ^ keys.middle(word)) | (tail ^ keys.tail(word));
            return (chars | (shape ^ keys.shape(word))) == 0;
        }

        boolean endsAs(Words words, int word) {
            return rest == null
                    || Arrays.equals(
                            rest,
                            0,
                            rest.length,
                            words.chars(),
                            words.start(word) + WordKeys.INLINE_CHARS,
                            words.end(word));
        }
    }
}

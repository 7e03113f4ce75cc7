package io.melisma.text;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the subwords of a bounded number of words, and finds them from a span without making a string. Threads
 * share it without locks: entries are immutable, and a lost or unseen write only costs another miss.
 */
final class WordCache {
    private static final int WAYS = 4;
    private static final int LONGEST_WORD = 64;

    private final @Nullable Entry[] entries;
    private final int sets;
    private int victim;

    WordCache(int capacity) {
        sets = capacity / WAYS;
        entries = new Entry[sets * WAYS];
    }

    int @Nullable [] get(Words words, int word) {
        if (sets == 0) {
            return null;
        }
        int hash = hash(words, word);
        int first = firstSlot(hash);
        for (int slot = first; slot < first + WAYS; slot++) {
            Entry entry = entries[slot];
            if (entry != null && entry.hash == hash && entry.is(words, word)) {
                return entry.ids;
            }
        }
        return null;
    }

    void put(Words words, int word, int[] ids) {
        if (sets == 0 || words.end(word) - words.start(word) > LONGEST_WORD || get(words, word) != null) {
            return;
        }
        int hash = hash(words, word);
        int first = firstSlot(hash);
        int way = 0;
        while (way < WAYS && entries[first + way] != null) {
            way++;
        }
        if (way == WAYS) {
            way = Math.floorMod(victim++, WAYS);
        }
        char[] form = Arrays.copyOfRange(words.chars(), words.start(word), words.end(word));
        entries[first + way] = new Entry(hash, words.hasGap(word), form, ids);
    }

    private int firstSlot(int hash) {
        return (int) ((Integer.toUnsignedLong(hash) * sets) >>> 32) * WAYS;
    }

    private static int hash(Words words, int word) {
        char[] chars = words.chars();
        int hash = words.hasGap(word) ? 1 : 0;
        for (int at = words.start(word), end = words.end(word); at < end; at++) {
            hash = (hash + chars[at]) * 0x9E3779B1;
        }
        return hash;
    }

    private static final class Entry {
        final int hash;
        final boolean gap;
        final char[] form;
        final int[] ids;

        Entry(int hash, boolean gap, char[] form, int[] ids) {
            this.hash = hash;
            this.gap = gap;
            this.form = form;
            this.ids = ids;
        }

        boolean is(Words words, int word) {
            return gap == words.hasGap(word)
                    && Arrays.equals(form, 0, form.length, words.chars(), words.start(word), words.end(word));
        }
    }
}

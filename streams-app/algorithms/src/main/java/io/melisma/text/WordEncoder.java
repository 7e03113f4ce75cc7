package io.melisma.text;

import java.util.Arrays;

/**
 * Gives each word its subwords, at least one. They depend only on the word and on whether a gap precedes it, so they
 * are cached. Threads share one encoder.
 */
public final class WordEncoder {
    /** Put before each word, to take up the space that a tokenizer adds to the start of a text. */
    private static final String MARKER = "|";

    private static final int[] MISSING = {};

    /** A word with more subwords is rare, and a cache full of such words would fill the heap. */
    private static final int MOST_CACHED_SUBWORDS = 32;

    private final SubwordTokenizer tokenizer;
    private final WordCache cache;
    private final int[] marker;

    public WordEncoder(SubwordTokenizer tokenizer, int cachedWords) {
        this.tokenizer = tokenizer;
        this.cache = new WordCache(cachedWords);
        this.marker = tokenizer.encode(MARKER)[0];
    }

    public SubwordTokenizer tokenizer() {
        return tokenizer;
    }

    /**
     * Sets {@code ids[i]} to the subwords of word {@code i}, and returns how many words the cache lacked. Those arrays
     * are shared, and must not be changed.
     */
    int encode(Words words, int[][] ids) {
        lookUp(words, ids);
        return complete(words, ids, 0, words.count());
    }

    /** The first half of {@link #encode}: the words that the cache has. */
    void lookUp(Words words, int[][] ids) {
        cache.getAll(words, ids, MISSING);
    }

    /** The second half, for some of the words. */
    int complete(Words words, int[][] ids, int from, int to) {
        int misses = 0;
        for (int word = from; word < to; word++) {
            misses += ids[word].length == 0 ? 1 : 0;
        }
        if (misses > 0) {
            encodeMissing(words, ids, from, misses);
        }
        return misses;
    }

    private void encodeMissing(Words words, int[][] ids, int from, int misses) {
        int[] missing = new int[misses];
        String[] texts = new String[misses];
        for (int word = from, miss = 0; miss < misses; word++) {
            if (ids[word].length == 0) {
                missing[miss] = word;
                texts[miss++] = MARKER + (words.hasGap(word) ? " " : "") + words.form(word);
            }
        }
        int[][] marked = tokenizer.encode(texts);
        for (int i = 0; i < misses; i++) {
            ids[missing[i]] = withoutMarker(texts[i], marked[i]);
            if (ids[missing[i]].length <= MOST_CACHED_SUBWORDS) {
                cache.put(words, missing[i], ids[missing[i]]);
            }
        }
    }

    private int[] withoutMarker(String text, int[] marked) {
        // The marker can fuse with the word, as in an entry "|-". Dropping that id would lose text.
        boolean apart =
                marked.length >= marker.length && Arrays.equals(marked, 0, marker.length, marker, 0, marker.length);
        int[] ids = apart
                ? Arrays.copyOfRange(marked, marker.length, marked.length)
                : tokenizer.encodeAsIs(text.substring(MARKER.length()));
        SubwordTokenizer.Specials specials = tokenizer.specials();
        int standIn = specials.unknown() == SubwordTokenizer.Specials.NONE ? specials.pad() : specials.unknown();
        return ids.length > 0 ? ids : new int[] {standIn};
    }
}

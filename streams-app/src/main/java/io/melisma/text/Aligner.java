package io.melisma.text;

import java.util.Arrays;

/**
 * Lays out one sentence's subwords, each with its column: 0 for the start, i for the i-th word, and one more than the
 * last word for the end. Its buffers are reused, so it serves one thread.
 */
public final class Aligner {
    private final WordEncoder encoder;
    private final int[] start;
    private final int[] end;
    private final int[] separator;
    private int[][] byWord = new int[64][];
    private int[] ids = new int[256];
    private int[] columns = new int[256];
    private int words;
    private int length;

    public Aligner(WordEncoder encoder) {
        SubwordTokenizer.Specials specials = encoder.tokenizer().specials();
        this.encoder = encoder;
        this.start = specials.start().stream().mapToInt(id -> id).toArray();
        this.end = specials.end().stream().mapToInt(id -> id).toArray();
        this.separator = new int[] {specials.separator()};
    }

    /** Takes a new sentence, and returns its misses of the cache. Call {@link #layOut} before reading the result. */
    public int encode(Words sentence) {
        words = sentence.count();
        if (words > byWord.length) {
            byWord = new int[2 * words][];
        }
        return encoder.encode(sentence, byWord);
    }

    /** Gives a word the tokenizer's separator in place of its own subwords. */
    public void makeSeparator(int word) {
        byWord[word] = separator;
    }

    /** How many whole words make a row of at most {@code maxLength} ids. */
    public int wordsWithin(int maxLength) {
        int room = maxLength - start.length - end.length;
        int word = 0;
        while (word < words && byWord[word].length <= room) {
            room -= byWord[word++].length;
        }
        return word;
    }

    /** Lays out the first {@code count} words. */
    public void layOut(int count) {
        length = 0;
        append(start, 0);
        for (int word = 0; word < count; word++) {
            append(byWord[word], word + 1);
        }
        append(end, count + 1);
    }

    public int length() {
        return length;
    }

    /** A buffer whose first {@link #length} values count. */
    public int[] ids() {
        return ids;
    }

    /** A buffer whose first {@link #length} values count. */
    public int[] columns() {
        return columns;
    }

    private void append(int[] subwords, int column) {
        if (length + subwords.length > ids.length) {
            ids = Arrays.copyOf(ids, 2 * (length + subwords.length));
            columns = Arrays.copyOf(columns, ids.length);
        }
        for (int id : subwords) {
            ids[length] = id;
            columns[length++] = column;
        }
    }
}

package io.melisma.kinds.sentences;

import io.melisma.tensor.DType;
import io.melisma.vocab.WordList;
import org.jspecify.annotations.Nullable;

/**
 * The loaded tables of one side: subwords, word ids, or both.
 *
 * @param joined whether sentences are joined, which makes the separator a word with a meaning of its own
 */
record Language(
        Side side,
        @Nullable SubwordTable subwords,
        @Nullable WordList words,
        boolean joined) {
    DType wordType() {
        return DType.narrowest(0, words == null ? 0 : words.size() - 1);
    }

    /** How many subwords of a row belong to no word. */
    int specialsPerRow() {
        return subwords == null ? 0 : subwords.specials().perRow();
    }
}

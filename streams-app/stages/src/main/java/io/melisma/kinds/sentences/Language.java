package io.melisma.kinds.sentences;

import io.melisma.tensor.DType;
import io.melisma.vocab.Vocabulary;
import io.melisma.vocab.VocabularySettings;
import io.melisma.vocab.WordVectors;
import org.jspecify.annotations.Nullable;

/**
 * The loaded tables of one side: subwords, word ids, or both.
 *
 * @param joined whether sentences are joined, which makes the separator a word with a meaning of its own
 */
record Language(
        Side side,
        @Nullable SubwordTable subwords,
        @Nullable Vocabulary words,
        boolean joined) {
    /** The vocabulary, if it gives words ids. */
    @Nullable
    Vocabulary wordIds() {
        return words != null && words.hasIds() ? words : null;
    }

    /** The vectors that batches carry, if any. */
    @Nullable
    WordVectors vectors() {
        return words == null ? null : words.batchVectors().orElse(null);
    }

    boolean isOpenNmt() {
        return words != null && words.type() == VocabularySettings.Type.OPENNMT;
    }

    /** How many word ids stand on each side of a row's words: OpenNMT puts a start and an end on targets. */
    int wordMargin() {
        return side == Side.TARGET && isOpenNmt() ? 1 : 0;
    }

    DType wordType() {
        return DType.narrowest(0, words == null ? 0 : words.size() - 1);
    }

    /** How many subwords of a row belong to no word. */
    int specialsPerRow() {
        return subwords == null
                ? 0
                : subwords.opening() + subwords.specials().end().size();
    }
}

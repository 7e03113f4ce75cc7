package io.melisma.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.input.Word;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WordCacheTest {
    private static final int[] IDS = {7};

    /** The cache has one set, so that no hash tells the words apart. */
    @Test
    void aWordIsFoundWhateverFollowsItAndNeverTakenForAnother() {
        Words words = new Words(WordSplit.WHITESPACE);
        for (int length = 1; length <= 18; length++) {
            String word = "a".repeat(length);
            WordCache cache = new WordCache(4);
            cache.put(words.split(word + " bbbbbbbbbbbbbbbb"), 0, IDS);
            List<String> others = new ArrayList<>(List.of(word + "\0", word + "a"));
            for (int at = 0; at < length; at++) {
                others.add(word.substring(0, at) + "\0");
                for (String letter : List.of("\0", "b", "š", "聡", "\uFFFF")) {
                    others.add(word.substring(0, at) + letter + word.substring(at + 1));
                }
            }

            assertThat(cache.get(words.split("c " + word + " \uFFFF\uFFFF"), 1)).isSameAs(IDS);
            assertThat(others).allMatch(other -> cache.get(words.split(other), 0) == null);
            List<Word> gapless = List.of(Word.plain("c", false), Word.plain(word, false));
            assertThat(cache.get(words.read("", gapless), 1)).isNull();
        }
    }

    @Test
    void aWordThatCameTwiceOutlastsAnyNumberThatComeOnce() {
        WordCache cache = new WordCache(4);
        Words words = new Words(WordSplit.WHITESPACE);
        for (int i = 0; i < 100; i++) {
            cache.put(words.split("once" + i), 0, IDS);
            if (i == 50) {
                assertThat(cache.get(words, 0)).isSameAs(IDS);
            }
        }

        assertThat(cache.get(words.split("once50"), 0)).isSameAs(IDS);
        assertThat(cache.get(words.split("once51"), 0)).isNull();
    }

    @Test
    void aWordIsFoundAtTheEndOfABufferOfAnyLength() {
        WordCache cache = new WordCache(4);
        cache.put(new Words(WordSplit.NLTK).split("a"), 0, IDS);
        for (int length = 1; length < 600; length++) {
            String first = "b".repeat(length);
            List<Word> given = List.of(Word.plain(first, true), Word.plain("a", false));

            assertThat(cache.get(new Words(WordSplit.NLTK).split(first + " a"), 1))
                    .isSameAs(IDS);
            assertThat(cache.get(new Words(WordSplit.NLTK).read("", given), 1)).isSameAs(IDS);
        }
    }
}

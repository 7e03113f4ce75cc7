package io.melisma.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KerasSplitterTest {
    private static List<String> words(String filters, String split, String text) {
        KerasSplitter splitter = new KerasSplitter(
                new KerasRules(KerasRules.Mode.WORDS, true, filters, split, KerasRules.Newlines.NORMALIZE));
        return IntStream.range(0, splitter.split(text))
                .mapToObj(i -> new String(splitter.chars(), splitter.start(i), splitter.end(i) - splitter.start(i)))
                .toList();
    }

    @Test
    void aFilterBeyondTheBasicPlaneSparesItsNeighbours() {
        assertThat(words("🎵—", " ", "la🎵lo🎶hi—ho")).containsExactly("la", "lo🎶hi", "ho");
    }

    @Test
    void filtersAreReplacedBeforeALongSplitStringIsSought() {
        assertThat(words("!", "--", "a-!b")).containsExactly("a", "-b");
    }

    @Test
    void lowerCasingIsPythons() {
        assertThat(PythonLowerCase.of("ΟΔΟΣ-ΦΩΣ ΟΔΟΣ:ΦΩΣ Α2Σ")).isEqualTo("οδος-φως οδοσ:φως α2σ");
        assertThat(PythonLowerCase.of("İİẞI\u2C2F")).isEqualTo("i\u0307i\u0307ßi\u2C5F");
    }
}

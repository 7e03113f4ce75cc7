package io.melisma.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DemoTest {
    @Test
    void theDemoShowsADecodedBatchOfEachKind() {
        Sandbox.Result result = Sandbox.execute("", "demo");

        assertThat(result.exit()).as(result.err()).isZero();
        assertThat(result.out())
                .containsPattern(
                        "songs, train.*\n  x uint8 \\[\\d+, 8, 1].*\n.*songs.csv.*\n +\"[a-z' ]+\" -> \"[a-z']+\"")
                .containsPattern("news, train.*\n  src_subwords int16 \\[\\d+, \\d+]")
                .contains("tgt subwords: [CLS]")
                .containsPattern("tunes, train.*\n  tokens uint8 \\[\\d+, 65, 8]")
                .containsPattern("midi, train.*\n  tokens \\w+ \\[\\d+, 256]")
                .containsPattern("from \\w+\\.mid at \\d+\n +shift [+-][1-6]")
                .contains("Note_Pitch_");
    }
}

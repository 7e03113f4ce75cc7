package io.melisma.vocab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.melisma.error.Failure;
import io.melisma.testing.Cases;
import io.melisma.testing.TestSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WordListTest {
    @TempDir
    Path folder;

    static Stream<JsonNode> cases() {
        return Stream.of("cases", "corrected")
                .flatMap(name -> Cases.lines(Cases.conformance("vocab/" + name + ".jsonl")).stream())
                .filter(line -> line.at("/input/params/type").asText().equals("random"))
                .filter(line -> line.get("op").asText().equals("table"));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("cases")
    void givesTheIdsAndWarningsOfTheCases(JsonNode line) {
        ObjectNode params = line.at("/input/params").deepCopy();
        params.put(
                "data_dir",
                Cases.conformance("vocab")
                        .resolve(params.path("data_dir").asText())
                        .toString());
        ObjectNode actual = Cases.JSON.createObjectNode();
        try {
            WordSettings settings = WordSettings.read(TestSettings.section(folder, params.toString()));
            WordList list = WordList.read(settings.file());
            actual.set(
                    "ids",
                    Cases.JSON.valueToTree(Cases.strings(line.at("/input/words")).stream()
                            .map(list::id)
                            .toList()));
            actual.put("size", list.size()).put("dim", settings.embeddingDim());
            actual.put("known_tokens", (int) list.tokens().stream().distinct().count());
            actual.set("itos", Cases.JSON.valueToTree(list.tokens()));
            actual.set(
                    "warnings",
                    Cases.JSON.valueToTree(list.warnings().stream()
                            .map(warning -> Map.of("kind", warning.kind(), "line", warning.line()))
                            .toList()));
        } catch (Failure e) {
            actual.put("error", e.kind());
        }

        JsonNode expected = line.get("expected");
        assertThat(actual.retain(
                        expected.propertyStream().map(Map.Entry::getKey).toList()))
                .as(line.get("id").asText())
                .isEqualTo(expected);
    }

    @Test
    void namesTheLineThatIsNotUtf8() throws IOException {
        Path file =
                Files.write(folder.resolve("words.txt"), new byte[] {'a', '\r', '\n', 'b', '\n', (byte) 0xE5, '\n'});

        assertThatThrownBy(() -> WordList.read(file))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("words.txt:3 is not valid UTF-8");
    }

    @Test
    void readsBackAFirstWordThatStartsLikeAByteOrderMark() throws IOException {
        Path file = folder.resolve("words.txt");
        try (OutputStream out = Files.newOutputStream(file)) {
            WordList.write(List.of("\uFEFFThe", "The"), out);
        }

        assertThat(WordList.read(file).tokens()).endsWith("<unk>", "\uFEFFThe", "The");
    }
}

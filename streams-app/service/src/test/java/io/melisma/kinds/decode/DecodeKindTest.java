package io.melisma.kinds.decode;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.melisma.error.Failure;
import io.melisma.error.Rejection;
import io.melisma.input.Effort;
import io.melisma.input.Word;
import io.melisma.labels.LabelFile;
import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.Annotation;
import io.melisma.records.Input;
import io.melisma.records.PredictionInput;
import io.melisma.testing.Cases;
import io.melisma.testing.TestSettings;
import io.melisma.wire.InputReader;
import io.melisma.wire.InputWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DecodeKindTest {
    private static final String LABELS = "labels: labels.json";

    @TempDir
    Path folder;

    static Stream<JsonNode> cases() {
        return Cases.lines(Cases.conformance("align/decode.jsonl")).stream();
    }

    @Test
    void aTranslationIsSplitAtTheChosenSeparatorToo() {
        assertThat(decode("separator: ' <x> '", "{\"translation\": \"En.<x> To. <x><x> Tre. ｟newline｠ Fire.\"}"))
                .map(Annotation::text)
                .containsExactly("En.", "To.", "", "Tre.", "Fire.");
        assertThatThrownBy(() -> decode("separator: ' '", "{\"translation\": \"En.\"}"))
                .hasMessageContaining("more than spaces");
    }

    @Test
    void aMultiwordTokenStandsForItsWordsInTheText() {
        assertThat(decode(LABELS, "{\"forms\": [\"zu\", \"dem\", \"Markt\"], \"ranges\": \"1-2\\tzum\"}"))
                .map(Annotation::text)
                .containsExactly("zum Markt");
        for (String ranges : List.of("1-2", "0-1\\tx", "2-2\\tx", "2-4\\tx", "1-2\\tx\\n2-3\\ty")) {
            assertThatThrownBy(() ->
                            decode(LABELS, "{\"forms\": [\"a\", \"b\", \"c\"], \"ranges\": \"%s\"}".formatted(ranges)))
                    .isInstanceOf(Rejection.class)
                    .hasMessageContaining("of field 'ranges'");
        }
    }

    @BeforeEach
    void writeLabels() throws IOException {
        write(cases().findFirst().orElseThrow().get("state"));
    }

    @ParameterizedTest(name = "case {index}")
    @MethodSource("cases")
    void scoresDecodeAsInLtgsParser(JsonNode example) throws IOException {
        Path file = write(example.get("state"));
        ObjectNode prediction = example.get("logits").deepCopy();
        prediction.set("forms", example.get("forms"));
        prediction.set("head", example.get("heads"));
        JsonNode expected = example.get("expected");
        if (expected.has("error")) {
            assertThatThrownBy(() -> decode(LABELS, prediction.toString()))
                    .isInstanceOfAny(Rejection.class, Failure.class)
                    .hasMessageMatching(".*(rows, but there are 3 words|has 3 labels|no list named ne_vocab).*");
            return;
        }
        List<Word> words = decode(LABELS, prediction.toString()).get(0).words();
        assertThat(words.stream().map(Word::lemma).toList()).isEqualTo(Cases.strings(expected.get("lemmas")));
        for (Layer layer : List.of(Layer.UPOS, Layer.XPOS, Layer.FEATS, Layer.DEPREL, Layer.NE)) {
            assertThat(words.stream().map(layer::of).toList()).isEqualTo(Cases.strings(expected.get(layer.label())));
        }
        assertThat(words.stream().mapToInt(Word::head).toArray()).isEqualTo(Cases.ints(expected.get("heads")));

        LabelState state = LabelFile.read(file);
        example.path("ne_index")
                .properties()
                .forEach(label -> assertThat(state.id(Layer.NE, label.getKey()))
                        .isEqualTo(label.getValue().asInt()));
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        LabelFile.write(state, saved);
        assertThat(Cases.JSON.readTree(saved.toByteArray())).isEqualTo(example.get("state"));
    }

    @Test
    void aTranslatedWindowGivesOneAnnotationForEachOfItsSentences() {
        List<JsonNode> reversed = Cases.lines(Cases.conformance("docify/docify.jsonl")).stream()
                .filter(example -> example.get("op").asText().equals("reverse"))
                .toList();
        assertThat(reversed).isNotEmpty().allSatisfy(example -> {
            List<String> segments = Cases.strings(example.get("segments"));
            assertThat(decode("word_split: nltk", "{\"index\": 4, \"translation\": " + example.get("translated") + "}"))
                    .isEqualTo(IntStream.range(0, segments.size())
                            .mapToObj(i -> new Annotation(4 + i, segments.get(i), null))
                            .toList());
        });
    }

    @Test
    void aSentenceIsSplitAndMayHaveIdsForSomeLayersOnly() {
        assertThat(decode(LABELS, "{\"src\": \"Hunden løp.\", \"lemma\": [1, 2, -1, 99], \"upos\": [0, 1, 2]}"))
                .containsExactly(new Annotation(
                        0,
                        "Hunden løp.",
                        List.of(
                                new Word("Hunden", true, "hund", "NOUN", null, null, null, null, null),
                                new Word("løp", false, "løpe", "VERB", null, null, null, null, null),
                                new Word(".", true, null, "PUNCT", null, null, null, null, null))));
    }

    @Test
    void formsWinOverSplittingAndTakeTheirGapsFromTheSentence() {
        assertThat(decode(LABELS, "{\"src\": \" 10 000-tall du\", \"forms\": [\"10 000\", \"-tall\", \"de\", \"le\"]}")
                        .get(0)
                        .words())
                .containsExactly(
                        Word.plain("10 000", false),
                        Word.plain("-tall", true),
                        Word.plain("de", true),
                        Word.plain("le", true));
    }

    @Test
    void scoresMayBeBytesInJson() {
        String zeroAndOne = "{\"rows\": 1, \"columns\": 2, \"data\": \"AAAAAAAAgD8=\"}";
        assertThat(decode(LABELS, "{\"forms\": [\"a\"], \"upos\": " + zeroAndOne + "}")
                        .get(0)
                        .words())
                .map(Word::upos)
                .containsExactly("VERB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            "id": "a"|'translation' is required where there is no 'src' or 'forms'
            "src": "a", "translation": "b"|cannot be given with
            "translation": "a｟newline｠b", "index": 2147483647|no room for 2 sentences
            "forms": ["a", ""]|word 2: it is empty
            "forms": [1]|a list of texts
            "src": "a", "upos": [5]|the id 5, but upos_vocab has 5 labels
            "src": "a", "upos": [-2]|the id -2
            "src": "a", "upos": [0.5]|a list of rows of scores
            "src": "a", "upos": [[[1]]]|a list as a score
            "src": "a", "upos": [[]]|rows without a score
            "src": "a", "upos": [[1], [1, 2]]|row 1 has 2 scores
            "src": "a", "upos": [1, [1]]|mixes ids
            "src": "a", "upos": {"rows": 2, "columns": 2, "data": "AAAA"}|2 rows of 2 scores, but 3 bytes
            "src": "a", "upos": {"rows": 4294967296, "columns": 4294967296, "data": ""}|but 0 bytes
            "src": "a", "head": [[0.5]]|has scores
            "src": "a", "labels_digest": "other"|the file that the model was trained with
            """)
    void aFaultyPredictionIsRejectedWithTheReason(String fields, String problem) {
        assertThatThrownBy(() -> decode(LABELS, "{" + fields + "}"))
                .isInstanceOf(Rejection.class)
                .hasMessageContaining(problem);
    }

    @Test
    void labelsWithoutALabelFileAreRejected() {
        assertThatThrownBy(() -> decode("word_split: nltk", "{\"src\": \"a\", \"upos\": [0]}"))
                .isInstanceOf(Rejection.class)
                .hasMessageContaining("Add `labels: FILE`");
    }

    private Path write(JsonNode state) throws IOException {
        return Files.writeString(folder.resolve("labels.json"), state.toString());
    }

    /** By way of JSON and then Avro, as {@code produce} sends it. */
    private List<Annotation> decode(String settings, String json) {
        InputReader reader = new InputReader(PredictionInput.TYPE);
        byte[] avro = InputWriter.toAvro(reader.fromJson(json.getBytes(StandardCharsets.UTF_8), null), 0);
        Input prediction = reader.fromAvro(InputWriter.schema(PredictionInput.TYPE), avro, 0, null);
        return new DecodeKind(TestSettings.section(folder, settings))
                .load()
                .newAnnotating()
                .apply((PredictionInput) prediction, Effort.unlimited(), words -> {});
    }
}

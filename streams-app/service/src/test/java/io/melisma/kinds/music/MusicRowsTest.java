package io.melisma.kinds.music;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.melisma.djl.DjlDevices;
import io.melisma.input.Effort;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Example;
import io.melisma.pipeline.Kind;
import io.melisma.pipeline.LoadedBatchKind;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.Piece;
import io.melisma.pipeline.TensorForm;
import io.melisma.records.Split;
import io.melisma.records.Tags;
import io.melisma.records.TuneInput;
import io.melisma.testing.ByNameOracle;
import io.melisma.testing.Cases;
import io.melisma.testing.KindDriver;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MusicRowsTest {
    @TempDir
    Path folder;

    static Stream<Arguments> slicingCases() {
        return Cases.lines(Cases.conformance("music/slicing.jsonl")).stream()
                .flatMap(line -> Stream.of("false", "{variants: all, device: jvm}", "{variants: all, device: djl-cpu}")
                        .map(transpose -> Arguments.of(Named.of(line.get("name").asText(), line), transpose)));
    }

    @ParameterizedTest(name = "{0} with transpose: {1}")
    @MethodSource("slicingCases")
    void cutsTheExpectedWindowsAndMasks(JsonNode line, String transpose) {
        Path vocabulary = Tunes.vocabulary(line.get("vocab").asText());
        String firstFeature = line.get("first_feature").asText();
        int inputLength = line.get("input_length").asInt();
        String settings =
                "first_feature: %s\ninput_length: %d\ntranspose: %s".formatted(firstFeature, inputLength, transpose);
        int[] tune = Cases.ints(line.get("tune"));
        Split split = line.get("mode").asText().equals("train") ? Split.TRAIN : Split.VALIDATION;
        PrimitiveIterator.OfInt hops =
                Arrays.stream(Cases.ints(line.get("hops"))).iterator();

        Batch batch;
        try (LoadedBatchKind<TuneInput> pipeline = Tunes.kind(folder, vocabulary, settings, new DjlDevices())
                .load(new Kind.Options(1, TensorForm.EXPANDED))) {
            KindDriver<TuneInput> driver = new KindDriver<>(pipeline);
            Example example = new Example(
                    new Origin("tune", null, 0, 0),
                    split,
                    pipeline.stages().tokenize().get().encode(Tunes.tune("tune", tune), driver));
            Piece piece = ((TuneSampler) pipeline.stages().sample())
                    .cut(example, 0, at -> hops.nextInt(), driver);
            batch = driver.collate(List.of(piece));
        }

        int[] unshifted = IntStream.range(0, batch.rows())
                .filter(row -> batch.tensor("shift").get(row) == 0)
                .toArray();
        assertThat(unshifted).hasSize(line.get("windows").size());
        for (int i = 0; i < unshifted.length; i++) {
            JsonNode window = line.get("windows").get(i);
            assertThat(batch.position(unshifted[i]))
                    .isEqualTo(window.get("offset").asInt());
            for (String name : List.of("x", "y", "mask", "target_mask")) {
                assertThat(batch.tensor(name).row(unshifted[i])).as(name).isEqualTo(Cases.ints(window.get(name)));
            }
        }
        ByNameOracle oracle = new ByNameOracle(vocabulary, firstFeature, inputLength);
        for (int row = 0; row < batch.rows(); row++) {
            int[] window = oracle.window(
                    tune, batch.position(row), batch.tensor("shift").get(row));
            int width = window.length / (inputLength + 1);
            assertThat(batch.tensor("x").row(row)).isEqualTo(Arrays.copyOf(window, window.length - width));
            assertThat(batch.tensor("y").row(row)).isEqualTo(Arrays.copyOfRange(window, width, window.length));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "perform4-cp7, jvm",
        "score12-nb5, jvm",
        "score12-remi5, jvm",
        "score4-cp8, jvm",
        "score4-nb8, jvm",
        "score4-remi8, jvm",
        "perform4-cp7, djl-cpu",
        "score12-nb5, djl-cpu",
        "score12-remi5, djl-cpu",
        "score4-cp8, djl-cpu",
        "score4-nb8, djl-cpu",
        "score4-remi8, djl-cpu"
    })
    void realTunesMoveByName(String name, String device) {
        Path vocabulary = Cases.data("music/expected/" + name + ".vocab.json");
        List<TuneInput> tunes = Tunes.read(Cases.data("music/expected/" + name + ".jsonl.gz"), "file");

        assertThat(tunes).hasSize(40);
        assertRowsMoveByName(vocabulary, tunes, "pitch", 255, 2, device);
    }

    @ParameterizedTest
    @ValueSource(strings = {"type", "beat", "chord", "tempo", "instrument", "pitch", "duration", "velocity"})
    void theExampleTunesMoveByNameWhicheverFeatureComesFirst(String firstFeature) {
        assertRowsMoveByName(Tunes.EXAMPLE_VOCABULARY, Tunes.examples().subList(0, 3), firstFeature, 3, 12, "jvm");
        assertRowsMoveByName(Tunes.EXAMPLE_VOCABULARY, Tunes.examples(), firstFeature, 64, 1, "djl-cpu");
    }

    @Test
    void validationRowsLieEndToEndAndAreNeverTransposed() {
        TuneInput tune = Tunes.examples().get(0).withTags(Tags.NONE.withSplit(Split.VALIDATION));
        ByNameOracle oracle = new ByNameOracle(Tunes.EXAMPLE_VOCABULARY, "pitch", 31);

        Batch batch = new KindDriver<>(
                        Tunes.load(folder, Tunes.EXAMPLE_VOCABULARY, "input_length: 31\ntranspose: {variants: all}"))
                .accept(tune)
                .batch();

        assertThat(batch.rows()).isEqualTo((oracle.steps(tune.tokens()) + 31) / 32);
        for (int row = 0; row < batch.rows(); row++) {
            assertThat(batch.position(row)).isEqualTo(32 * row);
            assertThat(batch.tensor("shift").get(row)).isZero();
            assertThat(batch.tensor("tokens").row(row)).isEqualTo(oracle.window(tune.tokens(), 32 * row, 0));
        }
    }

    @Test
    void rowsThatWerePooledWithAShiftKeepItWhenTranspositionIsTurnedOff() {
        KindDriver<TuneInput> before = new KindDriver<>(
                        Tunes.load(folder, Tunes.EXAMPLE_VOCABULARY, "transpose: {variants: all}"))
                .accept(Tunes.examples().get(0));
        KindDriver<TuneInput> after =
                new KindDriver<>(Tunes.load(folder, Tunes.EXAMPLE_VOCABULARY, "transpose: false"));

        assertThat(after.collate(before.pieces).tensor("tokens").data())
                .isEqualTo(before.batch().tensor("tokens").data());
    }

    private void assertRowsMoveByName(
            Path vocabulary, List<TuneInput> tunes, String firstFeature, int inputLength, int variants, String device) {
        ByNameOracle oracle = new ByNameOracle(vocabulary, firstFeature, inputLength);
        String settings = "first_feature: %s\ninput_length: %d\ntranspose: {variants: %d, device: %s}"
                .formatted(firstFeature, inputLength, variants, device);
        try (LoadedBatchKind<TuneInput> pipeline = Tunes.load(folder, vocabulary, settings)) {
            for (TuneInput tune : tunes) {
                int[] ids = tune.tokens().clone();
                Batch batch = new KindDriver<>(pipeline).accept(tune).batch();
                assertThat(tune.tokens()).as("the input").isEqualTo(ids);
                Map<Integer, List<Integer>> shifts = new TreeMap<>();
                int covered = 0;
                for (int row = 0; row < batch.rows(); row++) {
                    int position = batch.position(row);
                    int shift = batch.tensor("shift").get(row);
                    assertThat(batch.tensor("tokens").row(row))
                            .as("%s at %d by %d", tune.id(), position, shift)
                            .isEqualTo(oracle.window(ids, position, shift));
                    assertThat(batch.tensor("length").get(row)).isEqualTo(oracle.length(ids, position));
                    assertThat(position).isLessThanOrEqualTo(covered);
                    covered = position + batch.tensor("length").get(row);
                    shifts.computeIfAbsent(position, key -> new ArrayList<>()).add(shift);
                }
                assertThat(covered).isEqualTo(oracle.steps(ids));
                shifts.forEach((position, drawn) -> {
                    List<Integer> allowed = Arrays.stream(oracle.allowedShifts(ids, position))
                            .boxed()
                            .toList();
                    assertThat(drawn)
                            .doesNotHaveDuplicates()
                            .isSubsetOf(allowed)
                            .hasSize(Math.min(variants, allowed.size()));
                });
            }
        }
    }
}

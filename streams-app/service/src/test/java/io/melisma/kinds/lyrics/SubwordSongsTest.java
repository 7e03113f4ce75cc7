package io.melisma.kinds.lyrics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import io.melisma.download.Hub;
import io.melisma.error.Failure;
import io.melisma.pipeline.Batch;
import io.melisma.testing.Cases;
import io.melisma.testing.TestSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Downloads real tokenizers. The expected ids come from Python's tokenizers, by hub/songs.py. */
class SubwordSongsTest {
    private static final Path LOCAL = Cases.ROOT.resolve("examples/news.tokenizer.json");

    @TempDir
    static Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"openai-community/gpt2", "google-bert/bert-base-uncased", "google-t5/t5-small"})
    void packsTheIdsThatPythonGivesTheWholeSong(String name) {
        JsonNode expected =
                Cases.lines(Cases.ROOT.resolve("streams-app/service/src/test/resources/hub/songs.jsonl")).stream()
                        .filter(line -> line.get("model").asText().equals(name))
                        .findFirst()
                        .orElseThrow();
        SongPool pool = download(name, "targets: sequence, window: 15");
        int end = expected.get("end_id").asInt();
        Map<String, List<Integer>> songs = new HashMap<>();
        for (JsonNode song : expected.get("songs")) {
            int[] ids = Cases.ints(song.get("ids"));
            assertThat(pool.encode(song.get("text").asText())).isEqualTo(ids);
            assertThat(pool.decode(ids)).isEqualTo(song.get("decoded").asText());
            pool.add("s" + songs.size(), song.get("text").asText());
            songs.put("train/0/s" + songs.size(), Segments.ended(ids, end));
        }

        assertThat(Segments.songs(pool.flush(), expected.get("pad_id").asInt())).isEqualTo(songs);
        for (String key : List.of("vocab_size", "end_id", "pad_id")) {
            assertThat(pool.pipeline.loadedKind().manifest())
                    .containsEntry(key, expected.get(key).asInt());
        }
        assertThat(pool.encode("a <|endoftext|> b </s> c [SEP]")).doesNotContain(end);
        pool.pipeline.close();
    }

    @Test
    void paddedRowsTellIdZeroFromPadding() {
        SongPool pool = download("openai-community/gpt2", "padded: true, width: 3, batch: {shuffle: 0}");
        Batch batch = pool.add("one", "! Go").flush().get(0);

        assertThat(batch.tensor("x").row(1)).containsExactly(0, 50256, 50256);
        assertThat(pool.pipeline.loadedKind().show(batch, 1)).isEqualTo("\"!\" -> \" Go\"");
        assertThat(pool.pipeline.loadedKind().manifest()).doesNotContainKey("unknown_id");
        pool.pipeline.close();
    }

    @Test
    void windowsSlideOverSubwords() {
        SongPool pool =
                new SongPool(folder, "{subwords: {tokenizer: '%s'}, window: 2, batch: {shuffle: 0}}".formatted(LOCAL));
        int[] ids = pool.encode("The ferry sails at night");
        Batch batch = pool.add("one", "The ferry sails at night").flush().get(0);

        assertThat(batch.rows()).isEqualTo(ids.length - 2);
        assertThat(batch.tensor("x").row(1)).isEqualTo(Arrays.copyOfRange(ids, 1, 3));
        assertThat(batch.tensor("y").get(1)).isEqualTo(ids[3]);
        assertThatThrownBy(() -> pool.decode(1 << 20))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("1048576");
        assertThat(Songs.fit(kind("", "padded: true"), List.of("The", "The ferry sails at night"), 1))
                .contains("Padded rows hold every one of these songs with `width: %d`.".formatted(ids.length));
        pool.pipeline.close();
    }

    @Test
    void everySegmentHasThePrefixAndEachIdOfASongIsATargetOnce() {
        SongPool plain = new SongPool(folder, "{subwords: {tokenizer: '%s'}, window: 2}".formatted(LOCAL));
        int[] prefix = plain.encode("The ferry:");
        Random random = new Random(1);
        for (int window : new int[] {prefix.length + 1, prefix.length + 4, 40}) {
            SongPool pool = new SongPool(
                    folder,
                    "{subwords: {tokenizer: '%s', prefix: 'The ferry: '}, targets: sequence, window: %d, tensors: expanded}"
                            .formatted(LOCAL, window));
            int end = (Integer) pool.pipeline.loadedKind().manifest().get("end_id");
            Map<String, List<Integer>> songs = new HashMap<>();
            for (int number = 0; number < 20; number++) {
                String text = "a" + " snow fell".repeat(random.nextInt(1 + number));
                pool.add("s" + number, text);
                songs.put("s" + number, Segments.ended(plain.encode(text), end));
            }
            Map<String, TreeMap<Integer, List<Integer>>> targets = new HashMap<>();
            for (Batch batch : pool.flush()) {
                for (int row = 0; row < batch.rows(); row++) {
                    int[] tokens = batch.tensor("tokens").row(row);
                    int[] segments = batch.tensor("segment").row(row);
                    List<Integer> own = new ArrayList<>();
                    for (int at = 0; at < batch.tensor("length").get(row); at++) {
                        int column = segments[at] - 1;
                        if (at == 0 || segments[at] != segments[at - 1]) {
                            assertThat(Arrays.copyOfRange(
                                            tokens,
                                            at,
                                            at
                                                    + batch.tensor("segment_prefix_length")
                                                            .row(row)[column]))
                                    .isEqualTo(prefix);
                            own = new ArrayList<>();
                            targets.computeIfAbsent(
                                            batch.origins()
                                                    .get(batch.tensor("segment_origin")
                                                            .row(row)[column])
                                                    .id(),
                                            id -> new TreeMap<>())
                                    .put(batch.tensor("segment_position").row(row)[column], own);
                        }
                        if (at > 0 && batch.tensor("target_mask").row(row)[at - 1] == 1) {
                            own.add(tokens[at]);
                        }
                    }
                }
            }
            assertThat(targets.keySet()).isEqualTo(songs.keySet());
            targets.forEach((id, parts) ->
                    assertThat(parts.values().stream().flatMap(List::stream)).isEqualTo(songs.get(id)));
            pool.pipeline.close();
        }
        plain.pipeline.close();
    }

    @Test
    void windowsAndPaddedRowsStartWithThePrefixWhoseSpaceGoesToTheSong() {
        // "Go", ":", " one", " two", " three"
        int[] ids = {5247, 25, 530, 734, 1115};
        SongPool windows = download("openai-community/gpt2, prefix: 'Go: '", "window: 3, batch: {shuffle: 0}");
        Batch batch = windows.add("one", "one two three").flush().get(0);
        assertThat(windows.encode("one two three")).isEqualTo(ids);
        assertThat(batch.rows()).isEqualTo(2);
        assertThat(batch.tensor("x").row(1)).containsExactly(ids[0], ids[1], ids[3]);
        assertThat(batch.tensor("y").get(1)).isEqualTo(ids[4]);
        assertThat(batch.tensor("prefix_length").get(1)).isEqualTo(2);
        windows.pipeline.close();

        SongPool padded =
                download("openai-community/gpt2, prefix: 'Go: '", "padded: true, width: 5, batch: {shuffle: 0}");
        batch = padded.add("one", "one two three").flush().get(0);
        assertThat(batch.tensor("x").row(1)).containsExactly(ids[0], ids[1], ids[2], 50256, 50256);
        assertThat(batch.tensor("length").get(1)).isEqualTo(3);
        assertThatThrownBy(() -> padded.add("two", "one two three four")).hasMessageContaining("6 ids with the prefix");
        padded.pipeline.close();
    }

    @Test
    void saysWhatDoesNotApply() {
        assertThatThrownBy(() -> kind("encode: word", "window: 2")).hasMessageContaining("only to sentences");
        assertThatThrownBy(() -> Songs.load(kind("prefix: 'a a '", "window: 2")))
                .hasMessageContaining("no room for a song");
        assertThatThrownBy(() -> kind("max_length: 9", "window: 2")).hasMessageContaining("only to sentences");
        assertThatThrownBy(() -> kind("", "window: 2").fit()).hasMessageContaining("no vocabulary to fit");
        assertThatThrownBy(() -> new SongPool(folder, "{subwords: {tokenizer: gone.json}, window: 2}"))
                .hasMessageContainingAll("subwords.tokenizer (melisma.yaml:1)", "does not exist");
    }

    private static LyricsKind kind(String subwords, String layout) {
        return Songs.kind(TestSettings.section(
                folder, "{subwords: {tokenizer: '%s', %s}, %s}".formatted(LOCAL, subwords, layout)));
    }

    private static SongPool download(String name, String layout) {
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.put("HF_HUB_CACHE", folder.resolve("cache").toString());
        environment.put("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
        try {
            return new SongPool(
                    folder,
                    "{subwords: {tokenizer: %s}, %s}".formatted(name, layout),
                    section -> Songs.kind(section, environment));
        } catch (Failure e) {
            if (!e.kind().equals(Hub.UNREACHABLE)) {
                throw e;
            }
            System.err.println("Skipping " + name + ", since the hub cannot be reached: " + e.getMessage());
            return abort("the hub cannot be reached");
        }
    }
}

package io.melisma.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.client.InputSender;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Split;
import io.melisma.testing.BatchRow;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a feed's epoch holds, and in which order. */
class FeedRowsTest {
    private static final Path EXAMPLES = Cases.ROOT.resolve("examples");
    private static final Path SONGS = EXAMPLES.resolve("songs.csv");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        songs.csv   | kind: lyrics, tokenizer: {hashed: 999}, window: 8
        news.en.txt | kind: sentences, subwords: {tokenizer: @/news.tokenizer.json}
        news.en.txt | kind: sentences, subwords: {tokenizer: @/news.tokenizer.json}, docify: true
        tunes.jsonl | kind: music, vocabulary: @/tunes.vocab.json, input_length: 32, transpose: {variants: 2}
        tracks.json | kind: music, vocabulary: tokenizer.json, encode_ids: true, input_length: 3, transpose: {variants: 2}
        tunes.jsonl | kind: music, vocabulary: @/tunes.vocab.json, input_length: 32, frame: true, crop: bar
        """)
    void anEpochHasTheRowsOfOnePass(String file, String kind) throws IOException {
        MidiTokTest.writeTrained(folder);
        Path data = file.equals("tracks.json") ? Files.writeString(folder.resolve(file), """
        {"ids": [[7, 3, 1, 2, 3, 3, 1, 2], [7, 8, 1, 3, 2]], "ids_encoded": [true, true]}
        """) : EXAMPLES.resolve(file);
        String split = file.equals("tracks.json") ? "--split=train" : "--split=ordered";
        String keys = kind.replace("@", EXAMPLES.toString())
                + ", batch: {rows: 1, shuffle_bytes: 5kB}, topics: {partitions: 2}";
        try (Sandbox box = new Sandbox(folder, "once: {%s}\nkept: {%1$s, corpus: true}".formatted(keys)).start()) {
            box.ok("produce", "once", data, split, "--epochs=3..3", "--wait");
            box.ok("produce", "kept", data, split, "--sync");

            for (Split each : file.equals("tracks.json") ? List.of(Split.TRAIN) : List.of(Split.values())) {
                assertThat(Feeds.rows(Feeds.epoch(box, "kept", each, 3)))
                        .hasSizeGreaterThan(2)
                        .containsExactlyInAnyOrderElementsOf(Feeds.rows(box.batches("once", each)));
            }
        }
    }

    @Test
    void packedRowsHoldEachFragmentOfOnePass() {
        String keys =
                "kind: lyrics, tokenizer: {hashed: 999}, targets: sequence, window: 20, batch: {rows: 4}, topics: {partitions: 2}";
        try (Sandbox box = new Sandbox(folder, "once: {%s}\nkept: {%1$s, corpus: true}".formatted(keys)).start()) {
            box.ok("produce", "once", SONGS, "--wait");
            box.ok("produce", "kept", SONGS, "--wait");

            assertThat(fragments(Feeds.epoch(box, "kept", Split.TRAIN, 1)))
                    .hasSizeGreaterThan(20)
                    .containsExactlyInAnyOrderElementsOf(fragments(box.batches("once", Split.TRAIN)));
        }
    }

    @Test
    void theOrderDependsOnTheEpochButNotOnLoadingAheadOrARestart() {
        String keys =
                "kind: lyrics, tokenizer: {hashed: 999}, window: 3, validation: 0, batch: {rows: 16, shuffle_bytes: 4kB}, topics: {partitions: 3}";
        List<String> songs = IntStream.range(0, 90)
                .mapToObj(number -> "{\"text\": \"%s\"}"
                        .formatted(IntStream.range(0, 5 + number % 40)
                                .mapToObj(word -> "w" + number * word + "x" + number)
                                .collect(Collectors.joining(" "))))
                .collect(Collectors.toCollection(ArrayList::new));
        try (Sandbox box =
                new Sandbox(folder, "a: {%s, corpus: true}\nb: {%1$s, corpus: {ahead: 1MB}}".formatted(keys)).start()) {
            box.ok("produce", "a", box.write("songs.jsonl", String.join("\n", songs)), "--wait");
            Collections.shuffle(songs, new Random(1));
            box.ok("produce", "b", box.write("songs.jsonl", String.join("\n", songs)));

            List<String> first = Feeds.rows(Feeds.epoch(box, "a", Split.TRAIN, 5));
            assertThat(Feeds.rows(Feeds.epoch(box, "b", Split.TRAIN, 5))).isEqualTo(first);
            assertThat(Feeds.rows(Feeds.epoch(box, "a", Split.TRAIN, 6)))
                    .isNotEqualTo(first)
                    .containsExactlyInAnyOrderElementsOf(first);
            box.close();
            assertThat(Feeds.rows(Feeds.epoch(box.start(), "a", Split.TRAIN, 5)))
                    .isEqualTo(first);
        }
    }

    @Test
    void epochRowsCutsAnEpochShortOrRepeatsTheCorpus() {
        try (Sandbox box = new Sandbox(
                        folder,
                        "p: {kind: lyrics, tokenizer: {hashed: 999}, window: 8, corpus: true, topics: {partitions: 2}}")
                .start()) {
            box.ok("produce", "p", SONGS, "--wait");
            List<String> all = Feeds.rows(Feeds.epoch(box, "p", Split.TRAIN, 0));

            assertThat(Feeds.rows(Feeds.epoch(box, "p", "few", Map.of("epoch_rows", "101"), Split.TRAIN, 0)))
                    .hasSize(101)
                    .doesNotHaveDuplicates()
                    .isSubsetOf(all);
            assertThat(Feeds.rows(
                            Feeds.epoch(box, "p", "many", Map.of("epoch_rows", "" + 3 * all.size()), Split.TRAIN, 0)))
                    .hasSize(3 * all.size())
                    .hasSameElementsAs(all);
        }
    }

    @Test
    void anEpochThatFallsShortOfEpochRowsSaysSo() {
        try (Sandbox box = new Sandbox(
                        folder,
                        "p: {kind: lyrics, tokenizer: {hashed: 999}, window: 2, validation: 0, corpus: true, topics: {partitions: 2}}")
                .start()) {
            assertThat(InputSender.partitionOf("a", 2)).isNotEqualTo(InputSender.partitionOf("d", 2));
            box.sendText("p", "a", "{\"text\": \"one two three four five\"}");
            box.sendText("p", "d", "{\"text\": \"one two three\"}");
            box.ok("feed", "p", "--name=wide", "--set=window=4", "--set=epoch_rows=10");

            assertThat(box.run("consume", "p", "--feed=wide").err()).contains("missing_epoch_rows=4");
        }
    }

    private static List<String> fragments(List<StampedBatch> batches) {
        List<String> fragments = new ArrayList<>();
        for (BatchRow row : BatchRow.of(batches)) {
            int[] origins = row.ids(Batch.SEGMENT_ORIGIN);
            for (int i = 0; i < origins.length && origins[i] >= 0; i++) {
                int segment = i + 1;
                fragments.add(row.batch().origins().get(origins[i]).id() + "@" + row.ids("segment_position")[i]
                        + IntStream.range(0, row.value("length"))
                                .filter(at -> row.ids("segment")[at] == segment)
                                .mapToObj(at -> row.ids("tokens")[at])
                                .toList());
            }
        }
        return fragments;
    }
}

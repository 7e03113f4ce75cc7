package io.melisma.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.melisma.deployment.Topic;
import io.melisma.labels.LabelFile;
import io.melisma.labels.LabelState;
import io.melisma.labels.Layer;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Split;
import io.melisma.tensor.Tensor;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a treebank to tensors and back, through the commands and a real broker. */
class DecodePipelineTest {
    private static final Path SAMPLE = Cases.ROOT.resolve("examples/treebank.conllu");
    private static final String PARSER = """
            bank:
              kind: sentences
              subwords: {tokenizer: '%s'}
              labels: labels.json
              forms: true
              topics: {partitions: 2}
            """.formatted(Cases.ROOT.resolve("examples/news.tokenizer.json"));
    private static final String BACK = """
            back:
              kind: decode
              labels: labels.json
              topics: {partitions: 2}
            """;

    @TempDir
    Path folder;

    @Test
    void aSmallTreebankComesBackWithItsLabelsAndEntities() throws IOException {
        String decoded = roundTrip(SAMPLE, 3);

        assertThat(decoded)
                .contains("# sent_id = café-1\n", "# text = Ingrid doesn't sing in Bergen.\n", "2-3\tdoesn't\t_")
                .contains("6\tBergen\tBergen\tPROPN\tNNP\tNumber=Sing\t4\tobl\t_\tSpaceAfter=No|name=B-LOC\n")
                .contains("1\tGeese\tgoose\tNOUN\tNNS\tNumber=Plur\t2\tnsubj\t_\tname=O\n");
    }

    @Test
    void aCorpusGivesBackEachFileInItsOrderWithItsRepeatedSentencesAndTheLatestPredictions() throws IOException {
        String contracted = """
                # text = Ge\u00A0zum Markt, im.
                1\tGe\tgehen\tVERB\t_\t_\t0\troot\t_\t_
                2-3\tzum\t_\t_\t_\t_\t_\t_\t_\t_
                2\tzu\tzu\tADP\t_\t_\t4\tcase\t_\t_
                3\tdem\tder\tDET\t_\t_\t4\tdet\t_\t_
                4\tMarkt\tMarkt\tNOUN\t_\t_\t1\tobl\t_\tSpaceAfter=No
                5\t,\t,\tPUNCT\t_\t_\t1\tpunct\t_\t_
                6-7\tim\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
                6\tin\tin\tADP\t_\t_\t1\tcase\t_\t_
                7\tdem\tder\tDET\t_\t_\t1\tdet\t_\t_
                8\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_
                """;
        String thanks = "# text = Danke\n1\tDanke\tdanke\tINTJ\t_\t_\t0\troot\t_\t_\n";
        StringBuilder gold = new StringBuilder();
        for (int number = 30; number > 0; number--) {
            gold.append("# sent_id = de#%d\n%s\n".formatted(number, number % 3 == 0 ? contracted : thanks));
        }
        try (Sandbox box = new Sandbox(folder, PARSER + "  corpus: true\n  batch: {rows: 4}\n" + BACK)) {
            Path dev = box.write("dev.conllu", gold.toString());
            Path other = box.write("test.conllu", thanks + "\n" + thanks);
            box.ok("vocab", "fit", "bank", dev, "--split", "train");
            LabelState labels = LabelFile.read(folder.resolve("labels.json"));
            box.start().ok("produce", "bank", dev, other, "--split", "train", "--wait");
            box.ok("consume", "bank", "--format", "jsonl");
            List<String> predictions = box.batches("bank", Split.TRAIN).stream()
                    .map(StampedBatch::batch)
                    .flatMap(batch -> IntStream.range(0, batch.rows()).mapToObj(row -> oneHot(batch, row, labels)))
                    .toList();
            List<String> earlier = predictions.stream()
                    .map(line -> line.replaceFirst("\"head\":\\[0", "\"head\":[-1"))
                    .toList();

            box.ok("produce", "back", Files.write(folder.resolve("first.jsonl"), earlier), "--wait");
            assertThat(box.run("consume", "back", "--format", "conllu").err())
                    .contains("dev.conllu, test.conllu. --source FILE", "HEAD is _ in 32 sentences");
            // The file has since gained lines at its top.
            List<String> moved = predictions.stream()
                    .map(line -> line.replace("dev.conllu:", "dev.conllu:1"))
                    .toList();
            box.ok("produce", "back", Files.write(folder.resolve("second.jsonl"), moved), "--wait");
            Sandbox.Result result = box.run("consume", "back", "--format", "conllu", "--source", dev);

            assertThat(result.out().replaceAll("# source = .*\n", "")).isEqualTo(gold.toString());
            assertThat(result.err()).contains("Left out 30 predictions").doesNotContain("HEAD", "more than once");
            assertThat(box.ok("consume", "back", "--format", "conllu", "--limit", 1)
                            .lines()
                            .filter(line -> line.startsWith("# sent_id")))
                    .containsExactly("# sent_id = de#30");
            assertThat(box.run("consume", "back", "--format", "conllu", "--source", "train.conllu")
                            .err())
                    .contains("No annotation comes from train.conllu");
        }
    }

    @Test
    void aLoadReportsTheLabelsThatBecameMinusOne() {
        try (Sandbox box = new Sandbox(folder, PARSER)) {
            box.ok("vocab", "fit", "bank", SAMPLE, "--split", "train");
            Path file = box.write("new.jsonl", """
                    {"src": "Oh", "words": [{"form": "Oh", "upos": "NEW"}]}
                    {"src": "Plain text."}
                    """);

            assertThat(box.start().ok("produce", "bank", file, "--split", "train", "--wait"))
                    .contains("Altered: 1 no_labels, 1 unseen_upos.");
        }
    }

    @Test
    void aRealTreebankComesBackWithTheSameLemmasTagsHeadsAndRelations() throws IOException {
        roundTrip(Cases.data("sentences/ud-nob-dev-1500.conllu"), 1500);
    }

    @Test
    void eachPredictionIsAnsweredOnceAcrossRestartsAndAgainAfterAReset() throws IOException {
        try (Sandbox box = new Sandbox(folder, "back: {kind: decode, topics: {partitions: 2}}")) {
            assertThat(box.ok("check")).contains("back: ok (decode");
            box.start();
            Path file = box.write("out.jsonl", """
                    {"id": "tale", "index": 2, "translation": "En. ｟newline｠ To."}
                    {"id": "bad", "src": "a", "upos": [0]}
                    """);
            Sandbox.Result produced = box.run("produce", "back", file, "--wait");
            assertThat(produced.exit()).isOne();
            assertThat(produced.out())
                    .contains("Read 2 records.", "Committed to output: 2 annotations.", "Rejected: 1 invalid_field.");
            assertThat(produced.err()).doesNotContain("split");
            assertThat(box.ok("errors", "back")).contains("needs a label file");
            try (InputStream metrics =
                    URI.create(box.url() + "/metrics").toURL().openStream()) {
                assertThat(new String(metrics.readAllBytes(), UTF_8))
                        .contains("melisma_annotations_out_total{pipeline=\"back\"} 2.0");
            }
            JsonNode manifest =
                    Cases.JSON.readTree(box.records("back", Topic.STATUS).get(0).value());
            assertThat(manifest.get("partitions").toString()).isEqualTo("{\"input\":2,\"output\":2}");

            box.close();
            box.sendText("back", "tale", "{\"index\": 4, \"translation\": \"Tre.\"}");
            box.sendText("back", "huge", "{\"translation\": \"%s\"}".formatted("x".repeat(1_100_000)));
            assertThat(box.start().ok("flush", "back")).contains("1 annotation.", "1 row_too_long");
            String expected = "out.jsonl:1 at 2: En.\nout.jsonl:1 at 3: To.\ntale at 4: Tre.\n";
            assertThat(box.ok("consume", "back")).isEqualTo(expected);
            JsonNode first = Cases.JSON.readTree(box.ok("consume", "back", "--format", "jsonl", "--limit", 1));
            assertThat(first.get("generation")).isEqualTo(manifest.get("generation"));

            box.close();
            box.ok("reset", "back", "--yes");
            assertThat(box.ok("consume", "back")).isEmpty();
            box.start().ok("flush", "back");
            assertThat(box.ok("consume", "back")).isEqualTo(expected);
            assertThat(box.ok("consume", "back", "--format", "jsonl"))
                    .doesNotContain(manifest.get("generation").asText());
        }
    }

    @Test
    void whatOnlySuitsTheOtherSortOfPipelineIsAUsageError() {
        Sandbox box = new Sandbox(folder, PARSER + "back: {kind: decode}");
        for (String command : List.of(
                "consume bank --format conllu",
                "consume back --format npz --out x",
                "consume back --split validation",
                "consume bank --source x.conllu",
                "consume back --source x.conllu --follow",
                "produce back x.jsonl --epochs 2",
                "vocab fit back",
                "encode back")) {
            assertThat(box.run((Object[]) command.split(" ", -1)).exit())
                    .as(command)
                    .isEqualTo(2);
        }
        for (String setting : List.of("validation: 0.1", "batch: {rows: 2}", "topics: {train: x}")) {
            assertThat(box.configure("back: {kind: decode, %s}".formatted(setting))
                            .run("check")
                            .exit())
                    .as(setting)
                    .isEqualTo(2);
        }
    }

    @Test
    void fittingWritesTheMissingFilesAndLeavesTheOthers() throws IOException {
        Sandbox box = new Sandbox(
                folder, "bank: {kind: sentences, words: {type: random, vocab_file: words.txt}, labels: labels.json}");
        Path words = box.write("words.txt", "mine\n");

        assertThat(box.ok("vocab", "fit", "bank", SAMPLE, "--split", "train"))
                .contains("Kept " + words, "Wrote " + folder.resolve("labels.json"))
                .doesNotContain("distinct words");
        assertThat(words).hasContent("mine\n");
        assertThat(box.run("vocab", "fit", "bank", SAMPLE).err()).contains("Add --force");
        box.ok("vocab", "fit", "bank", SAMPLE, "--split", "train", "--force");
        assertThat(Files.readAllLines(words)).contains("n't", "York");
    }

    private String roundTrip(Path treebank, int sentences) throws IOException {
        try (Sandbox box = new Sandbox(folder, PARSER + BACK)) {
            box.ok("vocab", "fit", "bank", treebank, "--split", "train");
            LabelState labels = LabelFile.read(folder.resolve("labels.json"));
            box.start().ok("produce", "bank", treebank, "--wait");
            List<String> predictions = new ArrayList<>();
            for (Split split : Split.values()) {
                for (StampedBatch stamped : box.batches("bank", split)) {
                    IntStream.range(0, stamped.batch().rows())
                            .forEach(row -> predictions.add(oneHot(stamped.batch(), row, labels)));
                }
            }
            box.ok("produce", "back", Files.write(folder.resolve("predictions.jsonl"), predictions), "--wait");
            String decoded = box.ok("consume", "back", "--format", "conllu");

            assertThat(predictions).hasSize(sentences);
            assertThat(scored(decoded))
                    .isEqualTo(scored(Files.readString(treebank).strip() + "\n\n"));
            return decoded;
        }
    }

    /** What a perfect model would say of this row. */
    private static String oneHot(Batch batch, int row, LabelState labels) {
        int words = batch.tensor("src_words_length").get(row);
        int[] spans = batch.tensor("src_forms_spans").row(row);
        Tensor text = batch.tensor("src_forms");
        byte[] bytes = Arrays.copyOfRange(text.data().array(), row * text.size(1), (row + 1) * text.size(1));
        ObjectNode prediction = Cases.JSON
                .createObjectNode()
                .put("id", batch.origin(row).id())
                .put("source", batch.origin(row).source())
                .put("index", batch.position(row))
                .put("src", new String(bytes, 0, spans[2 * words - 1], UTF_8));
        Tensor written = batch.tensors().get("src_written");
        if (written != null && written.row(row)[0] != 0) {
            String[] parts = new String(written.data().array(), row * written.size(1), written.size(1), UTF_8)
                    .replace("\0", "")
                    .split("\n\n", 2);
            prediction.put("ranges", parts[0]).put("src", parts[1]);
        }
        ArrayNode forms = prediction.putArray("forms");
        for (int word = 0; word < words; word++) {
            forms.add(new String(bytes, spans[2 * word], spans[2 * word + 1] - spans[2 * word], UTF_8));
        }
        Arrays.stream(batch.tensor("head").row(row)).forEach(prediction.putArray("head")::add);
        for (Layer layer : Layer.values()) {
            int[] ids = batch.tensor(layer.label()).row(row);
            int columns = labels.labels(layer).size();
            ByteBuffer scores = ByteBuffer.allocate(4 * ids.length * columns).order(ByteOrder.LITTLE_ENDIAN);
            for (int word = 0; word < ids.length; word++) {
                if (ids[word] >= 0) {
                    scores.putFloat(4 * (word * columns + ids[word]), 1);
                }
            }
            prediction
                    .putObject(layer.label())
                    .put("rows", ids.length)
                    .put("columns", columns)
                    .put("data", scores.array());
        }
        return prediction.toString();
    }

    /** What a scorer compares: ids, texts, ranges, and the first eight columns of the words, all in their order. */
    private static List<String> scored(String conllu) {
        return conllu.lines()
                .filter(line -> line.matches("|(# text = |# sent_id = |[0-9]+(-[0-9]+)?\t).*"))
                .map(line -> line.replaceFirst("(\t[^\t]*){2}$", line.contains("SpaceAfter=No") ? " touches" : ""))
                .toList();
    }
}

package io.melisma.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.batch.MemoryStore;
import io.melisma.cli.Sandbox;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.files.Loaded;
import io.melisma.pipeline.StampedBatch;
import io.melisma.random.Draws;
import io.melisma.records.Input;
import io.melisma.records.LyricsInput;
import io.melisma.records.SentenceInput;
import io.melisma.records.Split;
import io.melisma.records.Tags;
import io.melisma.stages.Pipeline;
import io.melisma.stages.ValidationShare;
import io.melisma.status.CorpusEdit;
import io.melisma.status.FeedRequest;
import io.melisma.status.Snapshot;
import io.melisma.status.StatusJson;
import io.melisma.testing.BatchRow;
import io.melisma.testing.Cases;
import io.melisma.testing.ChainDriver;
import io.melisma.testing.Golden;
import io.melisma.testing.InputTypes;
import io.melisma.wire.AnnotationCodec;
import io.melisma.wire.BatchCodec;
import io.melisma.wire.InputWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a running deployment and a repeated experiment rely on from one release to the next. */
class GoldenTest {
    private static final HexFormat HEX = HexFormat.of();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"songs", "news", "bank", "tunes", "kept", "parsed"})
    void aTopologyKeepsItsNames(String name) throws IOException {
        PipelineSettings settings = pipeline(name);
        Map<Topic, Wiring.Sink> sinks = new EnumMap<>(Topic.class);
        settings.topics().outputs().stream()
                .filter(any -> !settings.hasCorpus())
                .forEach(topic -> sinks.put(topic, new Wiring.Sink((body, headers) -> body, 2)));
        try (Pipeline loaded = settings.loadAny()) {
            Wiring wiring = new Wiring(
                    settings,
                    loaded,
                    null,
                    sinks,
                    0,
                    () -> null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    Optional.empty());
            String topology = PipelineTopology.build(wiring, new CommitClock(InstantSource.system(), latency -> {}))
                    .describe()
                    .toString();
            Golden.check(
                    "topology/" + name + ".txt",
                    "%s\ngroup: %s\nchangelogs: %s\n"
                            .formatted(
                                    topology.strip(),
                                    settings.group(),
                                    PipelineTopology.changelogs(settings).possible()));
        }
    }

    /** The last column has the first byte of each sort of key: ledger, piece or part, sent cursor and document head. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            songs  | songs.jsonl  | pool l, pool p, pool s
            packed | songs.jsonl  | pool l, pool p
            news   | news.jsonl   | pool l, pool p, documents h, documents p
            bank   | bank.conllu  | pool l, pool p
            ranges | bank.conllu  | pool l, pool p
            tunes  | tunes.jsonl  | pool l, pool p
            midi   | scale.mid    | pool l, pool p
            parsed | parsed.jsonl | pool l
            """)
    void theStoresKeepTheirBytes(String name, String input, String keys) throws IOException {
        PipelineSettings settings = pipeline(name);
        try (Pipeline loaded = settings.loadAny()) {
            ChainDriver driver = new ChainDriver(loaded).start();
            List<Input> records = Loaded.records(settings.kind().inputType(), Golden.file("stored/" + input));
            // Reading a file closes each document, so one stays open only without the final sentence.
            records.subList(0, records.size() - (loaded.docify().isPresent() ? 1 : 0)).stream()
                    .map(record -> name.equals("bank") ? withoutRanges(record) : record)
                    .forEach(driver::accept);
            String stored = dump("pool", driver.pool) + dump("documents", driver.documents);
            Golden.check("stored/" + name + ".bytes.txt", stored);
            for (String key : keys.split(", ", -1)) {
                int last = key.length() - 1;
                assertThat(stored).contains(key.substring(0, last) + HEX.toHexDigits((byte) key.charAt(last)));
            }
            driver.batches.clear();
            Golden.check("stored/" + name + ".rows.txt", flush(driver));
        }
    }

    /** A treebank's sentence as release 0.1.0 sent it. */
    private static Input withoutRanges(Input record) {
        SentenceInput own = (SentenceInput) record;
        return new SentenceInput(
                own.document(), own.index(), own.src(), own.tgt(), own.last(), own.words(), own.tags());
    }

    @ParameterizedTest
    @ValueSource(strings = {"songs", "packed", "news", "bank", "ranges", "tunes", "midi", "parsed"})
    void storedBytesAreReadBackToTheSameRows(String name) throws IOException {
        try (Pipeline loaded = pipeline(name).loadAny()) {
            ChainDriver driver = new ChainDriver(loaded);
            restore(name + ".bytes.txt", Map.of("pool", driver.pool, "documents", driver.documents));
            assertThat(flush(driver.start())).isEqualTo(Files.readString(Golden.file("stored/" + name + ".rows.txt")));
        }
    }

    /** The keys start with: example, old version, unfinished id, mark of a sync, feed, totals. */
    @Test
    void aCorpusKeepsItsBytesAndAnOpenEpochIsReadBackFromThem() throws IOException {
        try (Pipeline loaded = pipeline("kept").loadAny()) {
            ChainDriver driver = new ChainDriver(loaded).startCorpus();
            Tags train = Tags.NONE.withSplit(Split.TRAIN);
            driver.accept(new SentenceInput("a", 0, "a b", null, true, train));
            driver.accept(new SentenceInput("b", 0, "b", null, true, train));
            driver.accept(new SentenceInput("c", 0, "c a c", null, true, train));
            driver.ask(FeedRequest.Action.OPEN, 0, null);
            driver.edit(CorpusEdit.sync(CorpusEdit.Action.BEGIN_SYNC, "default", "sync"));
            driver.accept(new SentenceInput("a", 0, "a c", null, false, train));
            String stored = dump("corpus", driver.corpus);
            Golden.check("stored/kept.bytes.txt", stored);
            "eodtfm".chars().forEach(key -> assertThat(stored).contains("corpus " + HEX.toHexDigits((byte) key)));

            ChainDriver restored = new ChainDriver(loaded);
            restore("kept.bytes.txt", Map.of("corpus", restored.corpus));
            Snapshot open =
                    restored.startCorpus().ask(FeedRequest.Action.OPEN, 1, null).snapshot();
            restored.ask(FeedRequest.Action.WANT, 1, open);
            Golden.check("stored/kept.rows.txt", flush(restored));
        }
    }

    @Test
    void theInputCursorKeepsItsBytesAndIsReadBack() throws IOException {
        InputCursor.Log log = new InputCursor.Log(0x0102030405060708L, partition -> 0);
        MemoryStore written = new MemoryStore();
        assertThat(new InputCursor(written, log, 1).moveTo(299, (first, last) -> {}))
                .isTrue();
        Golden.check("stored/cursor.bytes.txt", dump("pool", written));

        MemoryStore restored = new MemoryStore();
        restore("cursor.bytes.txt", Map.of("pool", restored));
        InputCursor cursor = new InputCursor(restored, log, 1);
        assertThat(cursor.moveTo(299, (first, last) -> {})).isFalse();
        assertThat(cursor.moveTo(300, (first, last) -> {})).isTrue();
    }

    static Stream<Named<Schema>> schemas() {
        return Stream.concat(
                        InputTypes.ALL.stream().map(InputWriter::schema),
                        Stream.of(BatchCodec.schema(), AnnotationCodec.schema()))
                .map(schema -> Named.of(schema.getName(), schema));
    }

    @ParameterizedTest
    @MethodSource("schemas")
    void aSchemaKeepsItsCanonicalForm(Schema schema) throws IOException {
        Golden.check("schemas/" + schema.getName() + ".json", SchemaNormalization.toParsingForm(schema) + "\n");
    }

    /** The files under {@code released} are only ever added to. */
    @ParameterizedTest
    @MethodSource("schemas")
    void aSchemaReadsWhatEveryReleaseWrote(Schema schema) throws IOException {
        try (Stream<Path> files = Files.list(Golden.file("schemas/released"))) {
            assertThat(files.filter(file -> file.getFileName().toString().startsWith(schema.getName() + "-")))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(SchemaCompatibility.checkReaderWriterCompatibility(
                                            schema, new Schema.Parser().parse(file.toFile()))
                                    .getResult()
                                    .getIncompatibilities())
                            .isEmpty());
        }
    }

    @Test
    void theDrawsAndTheSplitStayTheSame() throws IOException {
        StringBuilder text = new StringBuilder();
        for (String id : List.of("", "song-1", "blå 🎵")) {
            for (long seed : new long[] {42, -1}) {
                for (int epoch = 0; epoch < 2; epoch++) {
                    Draws draws = Draws.of(seed, id, epoch);
                    text.append("'%s' seed %s epoch %s: %s %s %s %s\n"
                            .formatted(
                                    id,
                                    seed,
                                    epoch,
                                    draws.below(Integer.MAX_VALUE, 0, 0),
                                    draws.below(12, 7, 1),
                                    draws.named("shift").below(1000, 0, 0),
                                    Arrays.toString(draws.permutation(8, 3))));
                }
            }
        }
        ValidationShare share = new ValidationShare(new BigDecimal("0.2"));
        text.append("song-0 to song-99: ");
        for (int i = 0; i < 100; i++) {
            text.append(share.of(new LyricsInput("song-" + i, "", Tags.NONE))
                    .label()
                    .charAt(0));
        }
        Golden.check("draws.txt", text + "\n");
    }

    @Test
    void theExamplesKeepTheirFingerprints() throws IOException {
        for (String name : List.of("melisma.yaml", "news.tokenizer.json", "tunes.vocab.json")) {
            Files.copy(example(name), folder.resolve(name));
        }
        Path file = folder.resolve("melisma.yaml");
        fit(file, "songs", example("songs.csv"));
        fit(file, "news", example("news.en.txt"), "--target", example("news.nb.txt"));
        fit(file, "midi", example("midi"));
        StringBuilder text = new StringBuilder();
        Path onePass = Files.writeString(
                folder.resolve("one-pass.yaml"),
                Files.readString(file).replace("corpus: true", "").replace(", separator: \" | \"", ""));
        for (PipelineSettings settings : Stream.of(onePass, file)
                .flatMap(each -> Sandbox.settings(each).pipelines().stream())
                .toList()) {
            try (Pipeline loaded = settings.loadAny()) {
                text.append(loaded.name())
                        .append(settings.hasCorpus() ? " with a corpus" : "")
                        .append(' ')
                        .append(loaded.fingerprint())
                        .append('\n');
            }
        }
        Golden.check("fingerprints.txt", text.toString());
    }

    private static Path example(String name) {
        return Cases.ROOT.resolve("examples").resolve(name);
    }

    private static void fit(Path settings, Object... args) {
        Object[] all = Stream.concat(Stream.of("-c", settings, "vocab", "fit"), Stream.of(args))
                .toArray();
        Sandbox.Result result = Sandbox.execute("", all);
        assertThat(result.exit()).as(result.err()).isZero();
    }

    private static PipelineSettings pipeline(String name) {
        return Sandbox.settings(Golden.file("stored/melisma.yaml")).pipeline(name);
    }

    private static String dump(String name, MemoryStore store) {
        StringBuilder text = new StringBuilder();
        store.entries()
                .forEach((key, value) ->
                        text.append("%s %s %s\n".formatted(name, HEX.formatHex(key), HEX.formatHex(value))));
        return text.toString();
    }

    private static void restore(String name, Map<String, MemoryStore> stores) throws IOException {
        for (String line : Files.readAllLines(Golden.file("stored/" + name))) {
            String[] cells = line.split(" ", -1);
            stores.get(cells[0]).put(HEX.parseHex(cells[1]), HEX.parseHex(cells[2]));
        }
    }

    private static String flush(ChainDriver driver) {
        driver.flush();
        StringBuilder text = new StringBuilder();
        for (StampedBatch stamped : driver.batches) {
            text.append("%s %s, epoch %s\n"
                    .formatted(
                            stamped.batch().split().label(),
                            stamped.sequence(),
                            stamped.batch().epoch()));
            for (BatchRow row : BatchRow.of(List.of(stamped))) {
                text.append(' ');
                row.batch()
                        .tensors()
                        .keySet()
                        .forEach(tensor -> text.append(' ')
                                .append(tensor)
                                .append(Arrays.toString(row.ids(tensor)).replace(", ", " ")));
                text.append('\n');
            }
            stamped.batch()
                    .origins()
                    .forEach(origin -> text.append("  from %s %s %s:%s\n"
                            .formatted(origin.id(), origin.source(), origin.partition(), origin.offset())));
        }
        assertThat(driver.answers).hasSize(1);
        return text + new String(StatusJson.write(driver.answers.get(0)), UTF_8) + "\n";
    }
}

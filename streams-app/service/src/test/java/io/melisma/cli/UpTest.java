package io.melisma.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.terminal.Terminal;
import io.melisma.testing.Cases;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code up} with a broker of its own. The README's test runs it from nothing, and reads the result in Python. */
class UpTest {
    private static final Path EXAMPLES = Cases.ROOT.resolve("examples").normalize();
    private static final Path SONGS = EXAMPLES.resolve("songs.csv");
    private static final String READY = "Ctrl-C stops it.";
    private static final String FREE_PORTS = """
            kafka: {bootstrap.servers: "127.0.0.1:0"}
            schema_registry: {url: "http://127.0.0.1:0"}
            http: {port: 0}
            """;

    @TempDir
    Path folder;

    private boolean interactive;

    @Test
    void aLaterRunKeepsSettingsAndVocabularyAndChangesOnlyWhatTheFilesChanged() throws IOException {
        Path text = Files.writeString(folder.resolve("news.en"), lines(0, 200));
        init("sentences", text);
        String settings = Files.readString(settings());

        assertThat(up(READY, 0, "sentences", text))
                .contains("Corpus: 50 added, 0 replaced, 0 removed, 0 unchanged.", "batch[\"src_words\"]")
                .doesNotContain("\r");
        String words = Files.readString(folder.resolve("news.words.txt"));

        // By itself, so long a file would get longer documents, and with them another split.
        Files.writeString(text, lines(200, 300), APPEND);
        assertThat(up(READY, 0, "sentences", text)).contains("Corpus: 25 added, 0 replaced, 0 removed, 50 unchanged.");
        assertThat(up(READY, 0, "sentences", text))
                .contains("nothing is sent", "news is ready")
                .doesNotContain("Sent ");
        assertThat(settings()).hasContent(settings);
        assertThat(folder.resolve("news.words.txt")).hasContent(words);
    }

    @Test
    void aStopWhileTheFilesAreFirstReadLeavesNothing() {
        interactive = true;

        assertThat(up("", 1, "lyrics", SONGS)).contains("Looking", "Stopped before songs was ready");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aCommandThatIsNotForTheSettingsThatExistIsRefused() throws IOException {
        init("lyrics", SONGS);
        Path other = Files.copy(SONGS, folder.resolve("other.csv"));

        assertThat(up(READY, 2, "lyrics", other)).contains("no lyrics pipeline 'other'", "add --name songs");
        assertThat(up(READY, 2, "sentences", SONGS)).contains("no sentences pipeline 'songs'", "-c FILE");
        assertThat(up(READY, 2, "lyrics", SONGS, "--tokenizer", EXAMPLES.resolve("news.tokenizer.json")))
                .contains("Leave out --tokenizer");
        edit("corpus: true", "corpus: false");
        assertThat(up(READY, 2, "lyrics", SONGS)).contains("needs a corpus");
        assertThat(folder.resolve(".melisma")).doesNotExist();
    }

    @Test
    @Tag("slow")
    void aStopInAnyPhaseIsCleanAndTheSameCommandGoesOn() throws IOException {
        init("music", EXAMPLES.resolve("midi"));
        for (String phase : List.of("Starting a Kafka", "Kafka is at", "Wrote ", "Read 6 records", "Sent 6 records")) {
            assertThat(up(phase, 1, "music", EXAMPLES.resolve("midi")))
                    .as(phase)
                    .contains("Stopped before midi was ready");
        }
        assertThat(up(READY, 0, "music", EXAMPLES.resolve("midi"))).contains("0 removed", "midi is ready");
    }

    @Test
    @Tag("slow")
    void otherSettingsNeedAResetAndRejectionsAreNotForgotten() throws IOException {
        Path tunes = Files.writeString(
                folder.resolve("tunes.jsonl"),
                Files.readString(EXAMPLES.resolve("tunes.jsonl")) + "{\"id\": \"bad\", \"tokens\": [1]}\n");
        Path vocabulary = EXAMPLES.resolve("tunes.vocab.json");
        init("music", tunes, "--vocabulary", vocabulary);
        assertThat(up(READY, 0, "music", tunes, "--vocabulary", vocabulary)).contains("16 added", "1 ragged_rows");
        assertThat(up(READY, 0, "music", tunes)).contains("nothing is sent", "rejected 1 record of that load");

        edit("input_length: 1024", "input_length: 64");
        assertThat(up(READY, 1, "music", tunes)).contains("add --reset to `melisma up`");
        assertThat(up(READY, 0, "music", tunes, "--reset")).contains("[B, 65, 8]", "Sent 17 records");

        Files.writeString(tunes, "{\"id\": \"bad\", \"tokens\": [1]}\n");
        assertThat(up(READY, 1, "music", tunes)).contains("The corpus is empty");
    }

    private static String lines(int from, int to) {
        return IntStream.range(from, to).mapToObj("Line %d\n"::formatted).collect(Collectors.joining());
    }

    private Path settings() {
        return folder.resolve("melisma.yaml");
    }

    private void edit(String from, String to) throws IOException {
        Files.writeString(settings(), Files.readString(settings()).replace(from, to));
    }

    private void init(Object... args) throws IOException {
        Sandbox.Result result = Sandbox.execute("", (Object[]) words("init", args));
        assertThat(result.exit()).as(result.err()).isZero();
        Files.writeString(settings(), FREE_PORTS, APPEND);
    }

    private String[] words(String command, Object... args) {
        return Stream.concat(Stream.of("-c", settings(), command), Stream.of(args))
                .map(Object::toString)
                .toArray(String[]::new);
    }

    /** Presses Ctrl-C as soon as the command has said {@code sign}, and returns all that it said. */
    private String up(String sign, int exit, Object... args) {
        CompletableFuture<Void> stop = sign.isEmpty() ? CompletableFuture.completedFuture(null) : new CompletableFuture<>();
        ByteArrayOutputStream said = new ByteArrayOutputStream() {
            @Override
            public void flush() {
                if (toString(UTF_8).contains(sign)) {
                    stop.complete(null);
                }
            }
        };
        PrintStream screen = new PrintStream(said, true, UTF_8);
        Terminal terminal = new Terminal(InputStream.nullInputStream(), screen, screen, Map.of(), interactive, () -> stop);
        assertThat(Main.execute(terminal, words("up", args))).as(() -> said.toString(UTF_8)).isEqualTo(exit);
        assertThat(said.toString(UTF_8)).doesNotContain("\tat ");
        return said.toString(UTF_8);
    }
}

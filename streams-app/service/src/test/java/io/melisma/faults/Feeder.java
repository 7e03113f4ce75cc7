package io.melisma.faults;

import com.fasterxml.jackson.databind.JsonNode;
import io.melisma.client.Cluster;
import io.melisma.client.InputSender;
import io.melisma.client.Topics;
import io.melisma.records.LyricsInput;
import io.melisma.records.SentenceInput;
import io.melisma.records.Split;
import io.melisma.records.Tags;
import io.melisma.records.TuneInput;
import io.melisma.status.CorpusEdit;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;

/**
 * Keeps all three kinds of input arriving, with twenty documents open at any time and now and then a bad tune. The corpus
 * gets its training songs first, and then its validation songs are added, replaced and removed.
 */
final class Feeder implements AutoCloseable {
    private static final int OPEN_DOCUMENTS = 20;

    private final Random random;
    private final List<String> lines;
    private final List<JsonNode> tunes = Cases.lines(Cases.ROOT.resolve("examples/tunes.jsonl"));
    private final InputSender songs;
    private final InputSender news;
    private final InputSender music;
    private final InputSender kept;
    private final int[] documents = new int[OPEN_DOCUMENTS];
    private final int[] indexes = new int[OPEN_DOCUMENTS];
    private final CompletableFuture<Void> done;
    private final Semaphore turn = new Semaphore(1, true);
    private volatile boolean stopping;
    private int round;

    Feeder(Map<String, Topics> topics, long seed) throws IOException {
        random = new Random(seed);
        lines = Files.readAllLines(Cases.ROOT.resolve("examples/news.en.txt")).stream()
                .filter(line -> !line.isBlank())
                .toList();
        songs = new InputSender(topics.get("songs"));
        news = new InputSender(topics.get("news"));
        music = new InputSender(topics.get("tunes"));
        kept = new InputSender(topics.get(Trainer.PIPELINE));
        for (int song = 0; song < 60; song++) {
            kept.send(new LyricsInput("kept" + song, text(4), Tags.NONE.withSplit(Split.TRAIN)));
        }
        kept.finish();
        // The first round registers the schemas, before any outage.
        send();
        done = CompletableFuture.runAsync(
                () -> {
                    while (!stopping) {
                        turn.acquireUninterruptibly();
                        try {
                            send();
                        } finally {
                            turn.release();
                        }
                        Cluster.pause(Duration.ofMillis(100));
                    }
                    finish();
                },
                task -> new Thread(task, "feeder").start());
    }

    /** Runs the action while no input arrives, and the broker has all that came before. */
    void paused(Callable<?> action) throws Exception {
        turn.acquire();
        try {
            finish();
            action.call();
        } finally {
            turn.release();
        }
    }

    /** Raises what has stopped the input, if anything has. */
    void requireRunning() {
        done.getNow(null);
    }

    private void finish() {
        List.of(songs, news, music, kept).forEach(InputSender::finish);
    }

    private void send() {
        Tags tags = Tags.NONE.withEpoch(round / 50 % 2);
        songs.send(new LyricsInput("song" + round, text(1 + random.nextInt(4)), tags));
        for (int i = 0; i < 5; i++) {
            int slot = random.nextInt(OPEN_DOCUMENTS);
            boolean last = random.nextInt(12) == 0;
            news.send(new SentenceInput(
                    slot + "-" + documents[slot], indexes[slot]++, text(1), text(1), last, Tags.NONE));
            if (last) {
                documents[slot]++;
                indexes[slot] = 0;
            }
        }
        int[] tokens = Cases.ints(tunes.get(random.nextInt(tunes.size())).get("tokens"));
        if (round % 25 == 3) {
            tokens[0] = 9_999;
        }
        music.send(new TuneInput("tune" + round, tokens, OptionalInt.empty(), tags));
        String changing = "changing" + random.nextInt(50);
        if (round % 10 == 9) {
            kept.edit(new CorpusEdit(CorpusEdit.Action.REMOVE, null, List.of(changing), null, null, false));
        } else {
            kept.send(new LyricsInput(changing, text(2), Tags.NONE.withSplit(Split.VALIDATION)));
        }
        round++;
    }

    private String text(int count) {
        return random.ints(count, 0, lines.size()).mapToObj(lines::get).collect(Collectors.joining(" "));
    }

    /** Returns once the broker has every record. */
    @Override
    public void close() {
        stopping = true;
        try (songs;
                news;
                music;
                kept) {
            done.join();
        }
    }
}

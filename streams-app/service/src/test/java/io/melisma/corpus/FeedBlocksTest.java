package io.melisma.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.cli.Sandbox;
import io.melisma.records.LyricsInput;
import io.melisma.records.Tags;
import io.melisma.stages.Pipeline;
import io.melisma.status.FeedAnswer;
import io.melisma.status.FeedRequest;
import io.melisma.status.Snapshot;
import io.melisma.testing.ChainDriver;
import io.melisma.testing.TestSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A feed's memory rests on this: a partition keeps two large blocks only while one is all but served. */
class FeedBlocksTest {
    private Pipeline loaded;
    private ChainDriver driver;
    private Snapshot snapshot;
    private long first;

    @BeforeEach
    void open(@TempDir Path folder) {
        Path file = TestSettings.write(folder, """
                pipelines:
                  p: {kind: lyrics, corpus: true, tokenizer: {hashed: 99}, window: 1, validation: 0,
                      batch: {rows: 4000, shuffle_bytes: 9MB}}""");
        loaded = Sandbox.settings(file).pipeline("p").loadAny();
        driver = new ChainDriver(loaded).startCorpus();
        for (int song = 0; song < 500; song++) {
            driver.accept(new LyricsInput("song" + song, "la ".repeat(5000), Tags.NONE));
        }
        snapshot = ask(FeedRequest.Action.OPEN, 0, 0).snapshot();
        first = known();
    }

    @AfterEach
    void close() {
        loaded.close();
    }

    @Test
    void aLargeBlockIsMadeOnceWhenItIsNearlyDueAndLetGoWhenItIsServed() {
        long reads = driver.corpusRanges;

        ask(FeedRequest.Action.WANT, 0, first * 9 / 10);
        assertThat(known()).isEqualTo(first);
        assertThat(driver.corpusRanges).isEqualTo(reads);

        ask(FeedRequest.Action.WANT, first * 9 / 10, first - 3);
        assertThat(known()).isGreaterThan(first);
        reads = driver.corpusRanges;
        ask(FeedRequest.Action.WANT, first - 3, first + 1);
        assertThat(driver.batches).hasSize((int) first + 1);
        assertThat(driver.corpusRanges).isEqualTo(reads);

        ask(FeedRequest.Action.WANT, 0, 1);
        assertThat(driver.corpusRanges).isGreaterThan(reads);
    }

    @Test
    void aBlockThatIsPlannedWhileItsReaderPausesIsNotKept() {
        ask(FeedRequest.Action.WANT, 0, 1);
        driver.workAfter(5_000);
        assertThat(known()).isGreaterThan(first);
        long reads = driver.corpusRanges;

        ask(FeedRequest.Action.WANT, 1, first);
        assertThat(driver.corpusRanges).isEqualTo(reads);
        ask(FeedRequest.Action.WANT, first, first + 1);
        assertThat(driver.corpusRanges).isGreaterThan(reads);
    }

    @Test
    void countingAnEpochKeepsNoLargeBlock() {
        driver.ask(request(FeedRequest.Action.OPEN, 7, 0, List.of()));
        assertThat(driver.ask(request(FeedRequest.Action.OPEN, 7, 0, List.of()))
                        .plan()
                        .complete())
                .isTrue();
        long reads = driver.corpusRanges;

        driver.ask(request(FeedRequest.Action.WANT, 7, 0, List.of(List.of(0L, 0L))));
        assertThat(driver.batches).hasSize(1);
        assertThat(driver.corpusRanges).isGreaterThan(reads);
    }

    private long known() {
        return ask(FeedRequest.Action.OPEN, 0, 0).plan().batches();
    }

    /** As a look ahead, which is planned no further than it is read. */
    private FeedAnswer ask(FeedRequest.Action action, long from, long to) {
        List<List<Long>> wanted = LongStream.range(from, to)
                .mapToObj(number -> List.of(number, 0L))
                .toList();
        return driver.ask(request(action, 0, 1, wanted));
    }

    private FeedRequest request(FeedRequest.Action action, int epoch, int shards, List<List<Long>> wanted) {
        return new FeedRequest(
                action, "id", "default", null, "job", 0, null, 0, shards, "train", epoch, true, 0, snapshot, null, null,
                null, wanted, 0, 0);
    }
}

package io.melisma.corpus;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.cli.Sandbox;
import io.melisma.records.LyricsInput;
import io.melisma.records.Tags;
import io.melisma.stages.Pipeline;
import io.melisma.status.FeedRequest;
import io.melisma.status.Snapshot;
import io.melisma.testing.ChainDriver;
import io.melisma.testing.TestSettings;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FeedJobsTest {
    @Test
    void ranksOfOneJobCannotReadAnEpochFromTwoCorpora(@TempDir Path folder) {
        Path file = TestSettings.write(
                folder,
                "pipelines: {p: {kind: lyrics, corpus: true, tokenizer: {hashed: 99}, window: 1, validation: 0}}");
        try (Pipeline loaded = Sandbox.settings(file).pipeline("p").loadAny()) {
            ChainDriver driver = new ChainDriver(loaded).startCorpus();
            driver.accept(new LyricsInput("a", "one two", Tags.NONE));
            Snapshot saved = driver.ask(FeedRequest.Action.OPEN, 0, null).snapshot();
            driver.ask(FeedRequest.Action.LEAVE, 0, saved);
            driver.ask(FeedRequest.Action.LEAVE, 1, saved);
            driver.accept(new LyricsInput("b", "one two", Tags.NONE));

            assertThat(driver.ask(FeedRequest.Action.OPEN, 0, null).snapshot()).isNotEqualTo(saved);
            assertThat(driver.ask(FeedRequest.Action.OPEN, 1, saved).problem().kind())
                    .isEqualTo("mixed_epoch");
        }
    }
}

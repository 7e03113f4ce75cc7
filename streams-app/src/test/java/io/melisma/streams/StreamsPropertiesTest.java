package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.cli.Sandbox;
import io.melisma.config.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamsPropertiesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "2, 2, 1048576, 2",
        "64, 64, 16777216, 2",
        "1, 4, 1048576, 1",
        "0, 4, 1048576, 1",
        "8, 1, 1048576, 1",
        "8, 4, 16777217, 1"
    })
    void aSecondThreadNeedsACoreAPartitionAndSmallBatches(int cores, int partitions, int requestBytes, int threads) {
        assertThat(StreamsProperties.threads(cores, partitions, requestBytes)).isEqualTo(threads);
    }

    /** Streams refuses to start with an interval above the timeout. */
    @ParameterizedTest
    @CsvSource({
        "linger.ms: 5, 5000, false",
        "transaction.timeout.ms: 900000, 5000, false",
        "transaction.timeout.ms: 24000, 2000, false",
        "producer.transaction.timeout.ms: 1000, 1000, false",
        "commit.interval.ms: 100, 5000, true"
    })
    void aLongTransactionStaysFarInsideItsTimeout(String kafka, long longest, boolean usersOwn) throws IOException {
        Path file = Files.writeString(
                folder.resolve("melisma.yaml"),
                "kafka: {%s}\npipelines: {songs: {kind: lyrics, tokenizer: {hashed: 9}, window: 1}}".formatted(kafka));
        Connection connection = Sandbox.settings(file).connection();

        assertThat(StreamsProperties.longestCommitInterval(connection)).isEqualTo(longest);
        assertThat(StreamsProperties.setsCommitInterval(connection)).isEqualTo(usersOwn);
    }
}

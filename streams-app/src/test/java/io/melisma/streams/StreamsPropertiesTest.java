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
        "linger.ms: 5, 2, 2, 1048576, 2",
        "linger.ms: 5, 64, 64, 16777216, 2",
        "linger.ms: 5, 1, 4, 1048576, 1",
        "linger.ms: 5, 8, 1, 1048576, 1",
        "linger.ms: 5, 8, 4, 16777217, 1",
        "buffer.memory: 536870912, 8, 4, 1048576, 1",
        "main.consumer.fetch.max.bytes: 536870912, 8, 4, 1048576, 1",
        "max.partition.fetch.bytes: 536870912, 8, 4, 1048576, 1"
    })
    void aSecondThreadNeedsACoreAPartitionAndBuffersOfTheUsualSize(
            String kafka, int cores, int partitions, int requestBytes, int threads) throws IOException {
        assertThat(StreamsProperties.threads(connection(kafka), cores, partitions, requestBytes))
                .isEqualTo(threads);
    }

    /** Streams refuses to start with an interval above the timeout. */
    @ParameterizedTest
    @CsvSource({
        "linger.ms: 5, 5000, true",
        "transaction.timeout.ms: 900000, 5000, true",
        "transaction.timeout.ms: 24000, 2000, true",
        "producer.transaction.timeout.ms: 1000, 1000, false",
        "commit.interval.ms: 100, 5000, false"
    })
    void aLongTransactionStaysFarInsideItsTimeout(String kafka, long longest, boolean asks) throws IOException {
        assertThat(StreamsProperties.longestCommitInterval(connection(kafka))).isEqualTo(longest);
        assertThat(StreamsProperties.asksForCommits(connection(kafka))).isEqualTo(asks);
    }

    private Connection connection(String kafka) throws IOException {
        Path file = Files.writeString(
                folder.resolve("melisma.yaml"),
                "kafka: {%s}\npipelines: {songs: {kind: lyrics, tokenizer: {hashed: 9}, window: 1}}".formatted(kafka));
        return Sandbox.settings(file).connection();
    }
}

package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.melisma.cli.Sandbox;
import io.melisma.deployment.Connection;
import io.melisma.error.UsageFailure;
import io.melisma.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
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

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            linger.ms: 5                                                    | 60000
            commit.interval.ms: 20000                                       | 60000
            commit.interval.ms: 120000                                      | 240000
            commit.interval.ms: 800000                                      | 900000
            commit.interval.ms: 20000, transaction.timeout.ms: 30000        | 30000
            commit.interval.ms: 20000, producer.transaction.timeout.ms: 25000 | 25000
            """)
    void streamsAndItsProducerAgreeOnTheTransactionsTimeout(String kafka, int timeout) {
        try (Sandbox box = box(kafka.replace(", ", "\n"))) {
            StreamsConfig config = new StreamsConfig(
                    box.withTopics("songs", topics -> StreamsProperties.of(topics, 1, 1 << 20, folder)));

            assertThat(config.getProducerConfigs("id").get("transaction.timeout.ms"))
                    .hasToString(Integer.toString(timeout));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "false, 4, linger.ms: 5, 8, 32",
        "true, 4, linger.ms: 5, 8, 8",
        "true, 4, linger.ms: 5, 40, 40",
        "false, 4, linger.ms: 5, 20, 40",
        "true, 16, linger.ms: 5, 8, 10",
        "true, 4, batch.size: 1048576, 1, 16",
        "true, 4, producer.batch.size: 20000000, 8, 32"
    })
    void aFeedsProducerHasASmallerBufferThatHoldsItsOpenBatchesAndARequest(
            boolean corpus, int partitions, String kafka, int request, long mebibytes) {
        String pipeline =
                "songs: {kind: lyrics, tokenizer: {hashed: 9}, window: 1, corpus: %s, topics: {partitions: %d}}"
                        .formatted(corpus, partitions);
        try (Sandbox box = new Sandbox(folder, kafka, TestCluster.get().registryUrl(), pipeline)) {
            Properties properties =
                    box.withTopics("songs", topics -> StreamsProperties.of(topics, 1, request << 20, folder));

            assertThat(properties).containsEntry("buffer.memory", mebibytes << 20);
        }
    }

    @Test
    void aCommitIntervalPastTheTimeoutIsAMistakeInTheSettings() throws IOException {
        Connection connection = connection("commit.interval.ms: 20000, transaction.timeout.ms: 15000");

        assertThatThrownBy(() -> StreamsProperties.check(connection, List.of()))
                .isInstanceOf(UsageFailure.class)
                .hasMessageContainingAll("kafka.commit.interval.ms", "15000", "transaction.timeout.ms");
    }

    @ParameterizedTest
    @CsvSource({
        "heartbeat.interval.ms: 20000, Heartbeat must be set lower than the session timeout",
        "delivery.timeout.ms: 10, delivery.timeout.ms should be equal to or larger",
        "max.in.flight.requests.per.connection: 9, max.in.flight.requests.per.connection"
    })
    void propertiesThatContradictEachOtherAreAMistakeInTheSettings(String kafka, String words) {
        try (Sandbox box = box(kafka)) {
            Sandbox.Result result = box.run("run");

            assertThat(result.exit()).as(result.err()).isEqualTo(2);
            assertThat(result.err()).contains(words).doesNotContain("unexpected");
        }
    }

    private Sandbox box(String kafka) {
        return new Sandbox(
                folder,
                kafka,
                TestCluster.get().registryUrl(),
                "songs: {kind: lyrics, tokenizer: {hashed: 9}, window: 1, topics: {partitions: 1}}");
    }

    private Connection connection(String kafka) throws IOException {
        Path file = Files.writeString(
                folder.resolve("melisma.yaml"),
                "kafka: {%s}\npipelines: {songs: {kind: lyrics, tokenizer: {hashed: 9}, window: 1}}".formatted(kafka));
        return Sandbox.settings(file).connection();
    }
}

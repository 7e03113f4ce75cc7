package io.melisma.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.melisma.client.Cluster;
import io.melisma.client.TopicReader;
import io.melisma.client.TransactionalIds;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** Reading topics that retention has cut, or in which a crashed writer has left a transaction open. */
class ConsumeTest {
    private static final String SONGS = "songs: {kind: lyrics, tokenizer: {hashed: 99}, window: 1, validation: 0,"
            + " batch: {rows: 1}, topics: {partitions: 1}}";

    @TempDir
    Path folder;

    @Test
    void aCutTopicIsReadFromWhatIsLeftWithANoticeAndACutAheadOfAReaderIsAnError() {
        try (Sandbox box = new Sandbox(folder, SONGS).start()) {
            box.sendText("songs", "k", "{\"text\": \"a b c d\"}");
            box.ok("flush", "songs");
            assertThat(box.run("consume", "songs", "--format", "jsonl").err()).isEmpty();
            TopicPartition train = new TopicPartition(box.topic("songs", Topic.TRAIN), 0);
            try (Admin admin = admin()) {
                Cluster.await(admin.deleteRecords(Map.of(train, RecordsToDelete.beforeOffset(1)))
                        .all());
            }

            Sandbox.Result cut = box.run("consume", "songs", "--format", "jsonl", "--follow", "--limit", 2);

            assertThat(cut.out()).hasLineCount(2);
            assertThat(cut.err()).hasLineCount(1).contains("Earlier batches of " + train.topic() + " have expired");
            assertThatThrownBy(() -> box.withTopics("songs", topics -> {
                        try (TopicReader overtaken = new TopicReader(topics, Topic.TRAIN)) {
                            overtaken.skipTo(Map.of(train, 0L));
                            overtaken.follow(record -> false);
                        }
                        return topics;
                    }))
                    .isInstanceOf(Failure.class)
                    .hasMessageContainingAll("expired", "retention.ms");
        }
    }

    @Test
    void aResetRecordsWhereItCutTheTopics() {
        try (Sandbox box = new Sandbox(folder, SONGS.replace("partitions: 1", "partitions: 2"))) {
            ProducerRecord<byte[], byte[]> batch =
                    new ProducerRecord<>(box.topic("songs", Topic.TRAIN), 1, null, new byte[1]);
            box.send("songs", List.of(batch, batch, batch));

            box.ok("reset", "songs", "--yes");

            assertThat(box.records("songs", Topic.STATUS))
                    .last()
                    .extracting(record -> new String(record.value(), UTF_8), STRING)
                    .contains("\"starts\":{\"train\":[0,3],\"validation\":[0,0]");
        }
    }

    @Test
    void aWaitForAnOpenTransactionIsExplained() {
        List<String> said = new CopyOnWriteArrayList<>();
        AppenderBase<ILoggingEvent> listener = new AppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                said.add(event.getFormattedMessage());
            }
        };
        listener.start();
        Logger log = (Logger) LoggerFactory.getLogger(TopicReader.class);
        log.addAppender(listener);
        try (Sandbox box = new Sandbox(folder, SONGS)) {
            String train = box.withTopics("songs", topics -> topics.name(Topic.TRAIN));
            try (Producer<String, String> writer = leaveOpen(train + "-writer", train)) {
                var consume = CompletableFuture.supplyAsync(
                        () -> box.run("consume", "songs", "--format", "jsonl"), task -> new Thread(task).start());

                await().atMost(Duration.ofMinutes(1))
                        .untilAsserted(() -> assertThat(said)
                                .anyMatch(line -> line.contains(
                                        train + ": waiting for an open transaction at offset 0 of partition 0")));
                writer.abortTransaction();

                assertThat(consume.join().exit()).isZero();
            }
        } finally {
            log.detachAppender(listener);
        }
    }

    @Test
    void aStartEndsTheTransactionOfTheLastRunInItsFolderButNotThatOfARunningCopy() throws IOException {
        try (Sandbox box = new Sandbox(folder, SONGS).start();
                Admin admin = admin()) {
            box.sendText("songs", "k", "{\"text\": \"a b\"}");
            box.ok("flush", "songs");
            String group = box.withTopics("songs", topics -> topics.pipeline().group());
            String id = Cluster.await(admin.listTransactions().all()).stream()
                    .map(TransactionListing::transactionalId)
                    .filter(each -> each.startsWith(group + "-"))
                    .findFirst()
                    .orElseThrow();
            // Each commit raises an id's epoch, as fencing does. So the running copy gets an id that never commits.
            String idle = "idle-" + id;
            leaveOpen(idle).close();
            Files.writeString(
                    folder.resolve("state").resolve(group + ".transactional-ids"),
                    idle + "\n",
                    StandardOpenOption.APPEND);
            IntSupplier epoch = () -> Cluster.await(
                            admin.describeTransactions(List.of(idle)).description(idle))
                    .producerEpoch();
            int running = epoch.getAsInt();
            box.withTopics("songs", topics -> {
                TransactionalIds.takeOver(topics, folder.resolve("state")).close();
                return topics;
            });
            assertThat(epoch.getAsInt()).isEqualTo(running);
            box.close();

            try (Producer<String, String> killed =
                    leaveOpen(id, box.topic("songs", Topic.TRAIN), box.topic("songs", Topic.STATUS))) {
                box.start();

                assertThat(box.ok("consume", "songs", "--format", "jsonl")).hasLineCount(1);
                assertThatThrownBy(killed::commitTransaction).isInstanceOf(KafkaException.class);
            }
        }
    }

    /** Kafka would not end this transaction before any test has given up. */
    private static Producer<String, String> leaveOpen(String transactionalId, String... topics) {
        Producer<String, String> producer = new KafkaProducer<>(
                Map.of(
                        "bootstrap.servers",
                        TestCluster.get().bootstrapServers(),
                        "transactional.id",
                        transactionalId,
                        "transaction.timeout.ms",
                        600_000),
                new StringSerializer(),
                new StringSerializer());
        producer.initTransactions();
        producer.beginTransaction();
        for (String topic : topics) {
            Cluster.await(producer.send(new ProducerRecord<>(topic, 0, "never", "committed")));
        }
        return producer;
    }

    private static Admin admin() {
        return Admin.create(Map.of("bootstrap.servers", TestCluster.get().bootstrapServers()));
    }
}

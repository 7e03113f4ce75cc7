package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.cli.Sandbox;
import io.melisma.client.Cluster;
import io.melisma.config.Settings;
import io.melisma.input.Split;
import io.melisma.ops.Metrics;
import io.melisma.partition.Observer;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbortedTransactionTest {
    @TempDir
    Path folder;

    /** A real one needs a pause at just the moment of a commit, so the error is raised once a batch has been sent. */
    @Test
    void workThatKafkaAbortedIsDoneAgainAndOnlyOnce() {
        Observer meters = new Metrics().observer("songs");
        AtomicBoolean raised = new AtomicBoolean();
        Observer failing = (Observer) Proxy.newProxyInstance(
                Observer.class.getClassLoader(), new Class<?>[] {Observer.class}, (proxy, method, args) -> {
                    if (method.getName().equals("sent") && !raised.getAndSet(true)) {
                        throw new InvalidTxnStateException("aborted");
                    }
                    return method.invoke(meters, args);
                });
        List<Throwable> fatal = new CopyOnWriteArrayList<>();

        try (Sandbox box = new Sandbox(
                folder,
                "songs: {kind: lyrics, tokenizer: {hashed: 99}, window: 1, validation: 0, topics: {partitions: 1}}")) {
            Settings settings = Sandbox.settings(box.settingsFile());
            try (Cluster cluster = Cluster.connect(settings.connection());
                    PipelineRunner runner = new PipelineRunner(
                            settings.pipeline("songs"), cluster, 1, folder.resolve("state"), failing, fatal::add)) {
                runner.start();
                box.ok("produce", "songs", box.write("a.csv", "Lyrics\na b c d\n"), "--wait");
            }

            assertThat(raised).isTrue();
            assertThat(fatal).isEmpty();
            assertThat(box.batches("songs", Split.TRAIN)).singleElement().satisfies(stamped -> {
                assertThat(stamped.sequence()).isZero();
                assertThat(stamped.batch().rows()).isEqualTo(3);
            });
        }
    }
}

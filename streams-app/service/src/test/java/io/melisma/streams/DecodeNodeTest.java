package io.melisma.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.cli.Sandbox;
import io.melisma.deployment.PipelineSettings;
import io.melisma.ops.Metrics;
import io.melisma.pipeline.StampedBatch;
import io.melisma.stages.Pipeline;
import io.melisma.stages.StageName;
import io.melisma.testing.Golden;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class DecodeNodeTest {
    private final MockProcessorContext<Object, Object> context = new MockProcessorContext<>();
    private final CommitPace pace = new CommitPace(true);

    @Test
    void itsClockAsksForACommitEachSecondUnlessThePipelineIsBehind() {
        PipelineSettings settings =
                Sandbox.settings(Golden.file("stored/melisma.yaml")).pipeline("songs");
        for (StoreBuilder<?> builder : List.of(
                BeforeCommit.storeBuilder(),
                Stores.keyValueStoreBuilder(
                        Stores.inMemoryKeyValueStore(PipelineTopology.POOL), Serdes.Bytes(), Serdes.ByteArray()))) {
            StateStore store =
                    builder.withCachingDisabled().withLoggingDisabled().build();
            store.init(context.getStateStoreContext(), store);
        }
        try (Pipeline pipeline = settings.loadAny()) {
            Map<ProcessingContext, Task> tasks = new HashMap<>();
            new DecodeNode(
                            new Wiring(
                                    settings,
                                    pipeline,
                                    new StampedBatch.Stamp(pipeline.name(), pipeline.fingerprint(), "generation"),
                                    Map.of(),
                                    0,
                                    () -> null,
                                    null,
                                    null,
                                    pace,
                                    partition -> Optional.empty(),
                                    new InputCursor.Log(1, partition -> 0),
                                    null,
                                    new Metrics().observer(pipeline.name()),
                                    Optional.empty()),
                            tasks)
                    .init(context);
            new StageNode(StageName.SERIALIZE, tasks).init(context);

            assertThat(commitsAt(10_000)).isTrue();
            assertThat(commitsAt(10_100)).isFalse();
            assertThat(commitsAt(11_000)).isTrue();
            pace.look(10, 11);
            assertThat(commitsAt(12_000)).isFalse();
        }
    }

    private boolean commitsAt(long now) {
        context.resetCommit();
        context.setCurrentSystemTimeMs(now);
        context.scheduledPunctuators().forEach(each -> each.getPunctuator().punctuate(now));
        return context.committed();
    }
}

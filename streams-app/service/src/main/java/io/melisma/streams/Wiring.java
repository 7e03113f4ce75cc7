package io.melisma.streams;

import io.melisma.client.Framing;
import io.melisma.client.InputDecoder;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.pipeline.StampedBatch;
import io.melisma.stages.CaughtUp;
import io.melisma.stages.Observer;
import io.melisma.stages.Pipeline;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/**
 * All that a pipeline's processors share. It is settled before Streams starts, and does not change.
 *
 * @param errorBytes the largest rejected record that can be copied to the errors topic
 * @param caughtUp by input partition
 * @param feeds present with a corpus, which has no {@code sinks}
 */
record Wiring(
        PipelineSettings settings,
        Pipeline loaded,
        StampedBatch.Stamp stamp,
        Map<Topic, Sink> sinks,
        int errorBytes,
        Supplier<InputDecoder> decoders,
        RegistryOutage outage,
        RejectionAlarm alarm,
        CommitPace pace,
        IntFunction<Optional<CaughtUp>> caughtUp,
        InputCursor.Log input,
        RecordsInProgress inProgress,
        Observer observer,
        Optional<FeedHost> feeds) {

    record Sink(Framing.Writer writer, int partitions) {}

    Sink sink(Topic topic) {
        return Objects.requireNonNull(sinks.get(topic));
    }
}

package io.melisma.streams;

import io.melisma.client.Framing;
import io.melisma.client.InputDecoder;
import io.melisma.config.PipelineSettings;
import io.melisma.config.Topic;
import io.melisma.partition.CaughtUp;
import io.melisma.partition.Job;
import io.melisma.partition.Observer;
import io.melisma.pipeline.StampedBatch;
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
 */
record Wiring(
        PipelineSettings settings,
        Job job,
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
        Observer observer) {

    record Sink(Framing.Writer writer, int partitions) {}

    Sink sink(Topic topic) {
        return Objects.requireNonNull(sinks.get(topic));
    }
}

package io.melisma.cli;

import io.melisma.client.FeedEpoch;
import io.melisma.client.FeedLink;
import io.melisma.client.OutputTopic;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Split;
import io.melisma.testing.BatchRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads feeds in a sandbox, and spells rows so that they can be compared. */
final class Feeds {
    private static final Set<String> BY_BATCH = Set.of(Batch.ORIGIN, Batch.SEGMENT_ORIGIN);

    private Feeds() {}

    static List<StampedBatch> epoch(Sandbox box, String pipeline, Split split, int epoch) {
        return epoch(box, pipeline, "default", null, split, epoch);
    }

    static List<StampedBatch> epoch(
            Sandbox box, String pipeline, String feed, Map<String, String> settings, Split split, int number) {
        return box.withTopics(pipeline, topics -> {
            List<StampedBatch> batches = new ArrayList<>();
            try (FeedLink link = new FeedLink(topics, feed, Duration.ofMinutes(4), notice -> {})) {
                link.define(settings);
                FeedEpoch epoch = new FeedEpoch(link, settings, split, number);
                epoch.read(
                        Long.MAX_VALUE,
                        epoch.terms().ahead(),
                        record -> batches.add(OutputTopic.batches(topics, split).decode(record)));
            }
            return batches;
        });
    }

    /** Each row's id and tensors, in order. Batches that are compared must be padded alike, so tests use one row for each. */
    static List<String> rows(List<StampedBatch> batches) {
        return BatchRow.of(batches).stream()
                .map(row -> row.origin().id()
                        + row.batch().tensors().keySet().stream()
                                .filter(name -> !BY_BATCH.contains(name))
                                .map(name -> " " + name + Arrays.toString(row.ids(name)))
                                .collect(Collectors.joining()))
                .toList();
    }

    static Set<String> ids(Sandbox box, String pipeline, int epoch) {
        return BatchRow.of(epoch(box, pipeline, Split.TRAIN, epoch)).stream()
                .map(row -> row.origin().id())
                .collect(Collectors.toSet());
    }
}

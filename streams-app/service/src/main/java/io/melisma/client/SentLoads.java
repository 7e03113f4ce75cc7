package io.melisma.client;

import io.melisma.deployment.Topic;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * The hashes of the latest loads of a one-pass pipeline, as a note beside the offset of a consumer group that reads
 * nothing. Kafka forgets it with the input topic, or after {@code offsets.retention.minutes}.
 */
public record SentLoads(Topics topics) {
    /** A broker takes 4,096 characters beside an offset by default. */
    private static final int KEPT = 200;

    public boolean contains(String load) {
        return read().contains(load);
    }

    public void add(String load) {
        String note = Stream.concat(Stream.of(load), read().stream())
                .distinct()
                .limit(KEPT)
                .collect(Collectors.joining(" "));
        Cluster cluster = topics.cluster();
        long end = cluster.endOffsets(List.of(place())).getOrDefault(place(), 0L);
        Cluster.await(
                group(),
                cluster.admin()
                        .alterConsumerGroupOffsets(group(), Map.of(place(), new OffsetAndMetadata(end, note)))
                        .all());
    }

    private List<String> read() {
        OffsetAndMetadata noted = Cluster.await(
                        group(),
                        topics.cluster()
                                .admin()
                                .listConsumerGroupOffsets(group())
                                .partitionsToOffsetAndMetadata())
                .get(place());
        return noted == null ? List.of() : List.of(noted.metadata().split(" "));
    }

    private String group() {
        return topics.pipeline().group() + ResumableSender.SUFFIX + "history";
    }

    private TopicPartition place() {
        return topics.partitions(Topic.INPUT).get(0);
    }
}

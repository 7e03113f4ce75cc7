package io.melisma.client;

import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.status.Generation;
import io.melisma.status.StatusJson;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Makes a stopped pipeline start again from the first record of its input. Until the last step is done the pipeline
 * refuses to run, so an interrupted reset is simply repeated.
 */
public final class Reset {
    private final Topics topics;
    private final Cluster cluster;
    private final String group;

    public Reset(Topics topics) {
        this.topics = topics;
        this.cluster = topics.cluster();
        this.group = topics.pipeline().group();
    }

    public void requireWholeInput() {
        long expired = cluster.startOffsets(topics.partitions(Topic.INPUT)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
        if (expired > 0) {
            throw new Failure(
                    "input_expired",
                    "Up to %d records of %s have expired, so their rows could not be made again. Add --force to go on."
                            .formatted(expired, topics.name(Topic.INPUT)));
        }
    }

    /** Returns the new generation. */
    public String run(Changelogs known, String corpusChangelog) {
        if (cluster.members(group) > 0) {
            throw new Failure(
                    "still_running",
                    "Pipeline %s is running. Stop every copy first; `melisma dev --no-pipelines` keeps a local broker up."
                            .formatted(topics.pipeline().name()));
        }
        // A missing right on these shows before anything has changed.
        known.existing(cluster);
        // Reading waits for a transaction that a crashed copy may have left open.
        StatusTopic status = StatusTopic.read(topics);
        boolean hadCorpus = status.hasCorpus();
        Changelogs changelogs = hadCorpus ? known.orEarlier(corpusChangelog) : known;
        String generation = Uuid.randomUuid().toString();
        status.write(
                Collections.singletonMap(Generation.KEY, new Generation(StatusJson.VERSION, generation, false, null)));
        try {
            Cluster.await(
                    group, cluster.admin().deleteConsumerGroups(List.of(group)).all());
        } catch (GroupIdNotFoundException e) {
            // It never ran.
        }
        if (topics.pipeline().topics().create()) {
            if (hadCorpus || topics.pipeline().hasCorpus()) {
                FeedTopics feeds = new FeedTopics(topics);
                feeds.adopt();
                status.corpus().feeds().keySet().forEach(feeds::delete);
            }
            changelogs.delete(cluster);
        } else {
            changelogs.deleteMisfits(cluster, topics.partitionCount(Topic.INPUT));
            changelogs.empty(cluster);
        }
        List<Topic> emptied = new ArrayList<>(topics.pipeline().topics().outputs());
        emptied.add(Topic.ERRORS);
        if (topics.pipeline().hasCorpus()) {
            emptied.add(Topic.REQUESTS);
        }
        Map<String, List<Long>> starts = new LinkedHashMap<>();
        for (Topic topic : emptied) {
            Map<TopicPartition, Long> ends = cluster.endOffsets(topics.partitions(topic));
            starts.put(topic.label(), topics.inOrder(topic, ends));
            Map<TopicPartition, RecordsToDelete> upTo = new HashMap<>();
            ends.forEach((partition, end) -> upTo.put(partition, RecordsToDelete.beforeOffset(end)));
            Cluster.await(
                    topics.name(topic), cluster.admin().deleteRecords(upTo).all());
        }
        Map<String, @Nullable Object> records = new LinkedHashMap<>();
        status.keys().forEach(key -> records.put(key, null));
        records.remove(Generation.KEY);
        records.put(Generation.KEY, new Generation(StatusJson.VERSION, generation, true, starts));
        status.write(records);
        return generation;
    }
}

package io.melisma.client;

import io.melisma.corpus.Stored;
import io.melisma.deployment.Topic;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/** Lists a corpus from its store's changelog, and so needs no running pipeline. It holds every name in memory. */
public final class CorpusListing {
    private CorpusListing() {}

    /** By dataset, id and part. */
    public static List<Stored.Listed> read(Topics topics, String changelog) {
        SortedSet<Stored.Listed> live = new TreeSet<>(
                Comparator.comparing((Stored.Listed each) -> each.name().dataset())
                        .thenComparing(each -> each.name().id())
                        .thenComparing(Stored.Listed::split)
                        .thenComparingInt(Stored.Listed::part));
        List<TopicPartition> partitions = IntStream.range(0, topics.partitionCount(Topic.INPUT))
                .mapToObj(number -> new TopicPartition(changelog, number))
                .toList();
        try (TopicReader reader = new TopicReader(topics.cluster(), changelog, partitions)) {
            reader.readToEnd(record -> {
                Stored.listed(record.key(), record.value()).ifPresent(example -> {
                    live.remove(example);
                    if (example.origin() != null) {
                        live.add(example);
                    }
                });
                return true;
            });
        }
        return List.copyOf(live);
    }
}

package io.melisma.faults;

import io.melisma.client.ErrorRecord;
import io.melisma.client.OutputTopic;
import io.melisma.client.TopicReader;
import io.melisma.client.Topics;
import io.melisma.deployment.Topic;
import io.melisma.records.Split;
import io.melisma.testing.BatchRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compares what two runs committed, from their topics alone. A rejected record counts as a row. */
final class Checker {
    private final Committed actual = new Committed();

    /** @param badSequences gaps and repeats among the sequences of a partition and split */
    record Verdict(long rows, long lost, long repeated, long changed, long badSequences, Trainer.Verdict feed) {}

    /** Takes in what a topic of the tested run holds, before it is deleted. */
    void rescue(Topics tested, Split split) {
        actual.read(tested, split);
    }

    Verdict compare(Map<String, Topics> reference, Map<String, Topics> tested, Trainer.Verdict feed) {
        Committed expected = new Committed().read(reference);
        actual.read(tested);
        long lost = expected.rows.keySet().stream()
                .filter(name -> !actual.rows.containsKey(name))
                .count();
        long repeated = 0;
        long changed = 0;
        for (Map.Entry<String, List<Integer>> row : actual.rows.entrySet()) {
            repeated += row.getValue().size() - 1;
            List<Integer> right = expected.rows.getOrDefault(row.getKey(), List.of());
            changed += row.getValue().stream()
                    .filter(hash -> !right.contains(hash))
                    .count();
        }
        return new Verdict(expected.rows.size(), lost, repeated, changed, actual.badSequences(), feed);
    }

    /** For each row's name, which is unique in a correct run, a hash of its unpadded content each time it came. */
    private static final class Committed {
        final Map<String, List<Integer>> rows = new HashMap<>();
        final Map<String, List<Long>> sequences = new HashMap<>();

        Committed read(Map<String, Topics> pipelines) {
            pipelines.forEach((pipeline, topics) -> {
                for (Split split : Split.values()) {
                    read(topics, split);
                }
                try (TopicReader errors = new TopicReader(topics, Topic.ERRORS)) {
                    errors.readToEnd(record -> {
                        ErrorRecord error = ErrorRecord.read(record.headers());
                        add(
                                pipeline + " error " + error.partition() + " " + error.offset(),
                                Arrays.hashCode(record.value()));
                        return true;
                    });
                }
            });
            return this;
        }

        void read(Topics topics, Split split) {
            if (topics.pipeline().hasCorpus()) {
                return; // What counts of a feed is what its reader gets.
            }
            String output = topics.pipeline().name() + split;
            OutputTopic.batches(topics, split).readToEnd(batch -> {
                sequences
                        .computeIfAbsent(output + batch.partition(), key -> new ArrayList<>())
                        .add(batch.sequence());
                for (BatchRow row : BatchRow.of(List.of(batch))) {
                    add(
                            output + " " + row.batch().epoch() + " "
                                    + row.origin().id() + " " + row.position(),
                            content(row));
                }
                return true;
            });
        }

        private void add(String name, int hash) {
            rows.computeIfAbsent(name, key -> new ArrayList<>(1)).add(hash);
        }

        private static int content(BatchRow row) {
            Set<String> names = row.batch().tensors().keySet();
            return Arrays.deepHashCode(names.stream()
                    .filter(name -> !name.equals("origin"))
                    .map(name -> {
                        String length = name.replace("alignment", "subwords") + "_length";
                        return names.contains(length) ? row.unpadded(name, length) : row.ids(name);
                    })
                    .toArray());
        }

        long badSequences() {
            long bad = 0;
            for (List<Long> seen : sequences.values()) {
                Set<Long> distinct = new HashSet<>(seen);
                long highest = distinct.stream().max(Long::compare).orElseThrow();
                bad += (seen.size() - distinct.size()) + (highest + 1 - distinct.size());
            }
            return bad;
        }
    }
}

package io.melisma.loading;

import io.melisma.terminal.Progress;
import io.melisma.client.ErrorRecord;
import io.melisma.client.FlushWaiter;
import io.melisma.client.InputSender;
import io.melisma.client.ResumableSender;
import io.melisma.client.SentOffsets;
import io.melisma.client.TopicReader;
import io.melisma.client.Topics;
import io.melisma.deployment.Topic;
import io.melisma.error.Rejection;
import io.melisma.status.FlushAnswer;
import io.melisma.terminal.Terminal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.TopicPartition;

/**
 * Waits for one load and reports on it alone. A mark before it and a flush after it bound the pipeline's counts, and its
 * offsets pick out its rejections. What that cannot tell apart is said.
 */
public record LoadWait(Topics topics, ResumableSender sender, Duration timeout, Terminal terminal) {
    private static final int REJECTIONS_SHOWN = 5;

    /**
     * Returns how many of the load's records were rejected.
     *
     * @param load sends it, and returns the id of the flush that ends it, if it sent one
     */
    public long around(Supplier<Optional<String>> load, long records) {
        Map<TopicPartition, Long> firstErrors = sender.isResumed()
                ? topics.cluster().startOffsets(topics.partitions(Topic.ERRORS))
                : topics.cluster().endOffsets(topics.partitions(Topic.ERRORS));
        List<FlushAnswer> answers = new ArrayList<>();
        long openBefore = 0;
        try (FlushWaiter waiter = new FlushWaiter(topics);
                InputSender control = new InputSender(topics, sender.offsets())) {
            long start = inputEnd(topics);
            String mark = control.mark();
            String flush = load.get().orElseGet(() -> control.flush(false, null));
            for (FlushAnswer answer : await(waiter, flush, start, records)) {
                answers.add(answer);
                // A pipeline of an earlier release answers a mark as it does a flush.
                if (mark.equals(answer.mark()) || mark.equals(answer.id())) {
                    answers.removeIf(earlier -> earlier.partition() == answer.partition());
                    openBefore += answer.openDocuments();
                }
            }
        }
        List<ErrorRecord> shown = new ArrayList<>();
        Map<String, Long> rejected = rejections(firstErrors, answers, shown);
        FlushReport.print(answers, rejected, topics.pipeline().hasCorpus(), terminal);
        explain(openBefore);
        shown.forEach(error -> terminal.notice(error.describe()));
        long count = rejected.values().stream().mapToLong(Long::longValue).sum();
        if (count > 0) {
            terminal.notice("melisma: the pipeline rejected %s. `melisma errors %s` lists them."
                    .formatted(
                            Terminal.count(count, "record"), topics.pipeline().name()));
        }
        return count;
    }

    private List<FlushAnswer> await(FlushWaiter waiter, String flush, long start, long records) {
        double offsets = Math.max(1, inputEnd(topics) - start);
        try (Progress progress = Progress.of(terminal, "Loading", records)) {
            List<FlushAnswer> answers = waiter.await(
                    flush,
                    timeout,
                    terminal::notice,
                    committed -> progress.stepTo((long) (records * Math.min(1, Math.max(0, committed - start) / offsets))));
            progress.stepTo(records);
            return answers;
        }
    }

    /** The sum of the input partitions' end offsets. */
    static long inputEnd(Topics topics) {
        return topics.cluster().endOffsets(topics.partitions(Topic.INPUT)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** Counts the load's by reason, and adds the first few to {@code shown}. */
    private Map<String, Long> rejections(
            Map<TopicPartition, Long> from, List<FlushAnswer> answers, List<ErrorRecord> shown) {
        Map<String, Long> counts = new TreeMap<>();
        try (TopicReader errors = new TopicReader(topics, Topic.ERRORS)) {
            errors.skipTo(from);
            errors.readToEnd(record -> {
                ErrorRecord error = ErrorRecord.read(record.headers());
                if (sender.offsets().contains(error.partition(), error.offset())) {
                    counts.merge(error.reason(), 1L, Long::sum);
                    if (shown.size() < REJECTIONS_SHOWN) {
                        shown.add(error);
                    }
                }
                return true;
            });
        }
        // A gap is reported at its first offset, which lies before the load if the mark expired too.
        String expired = Rejection.Reason.EXPIRED.label();
        Optional.ofNullable(FlushReport.sum(answers, FlushAnswer::rejected).get(expired))
                .ifPresent(gaps -> counts.merge(expired, gaps, Math::max));
        return counts;
    }

    private void explain(long openBefore) {
        SentOffsets offsets = sender.offsets();
        if (sender.isResumed()) {
            terminal.notice("The counts leave out what the interrupted run had sent"
                    + (offsets.isWhole()
                            ? ", except for its rejections."
                            : ". Some of its rejections may be missing too: see `melisma errors %s`."
                                    .formatted(topics.pipeline().name())));
        }
        if (offsets.isInterleaved()) {
            terminal.notice(
                    "Something else wrote to %s meanwhile. The rejections are this load's alone, but the other counts may include its records."
                            .formatted(topics.name(Topic.INPUT)));
        }
        if (openBefore > 0) {
            terminal.notice("The counts may include the last rows of %s that earlier input had left open."
                    .formatted(Terminal.count(openBefore, "document")));
        }
    }
}

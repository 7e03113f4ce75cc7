package io.melisma.loading;

import io.melisma.terminal.Progress;
import io.melisma.arguments.FileOptions;
import io.melisma.client.ResumableSender;
import io.melisma.client.SentLoads;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.records.Split;
import io.melisma.records.Tags;
import io.melisma.terminal.Terminal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Takes the records that were read from some files into a pipeline, and says what became of them. */
public final class Loader {
    private final Topics topics;
    private final Terminal terminal;
    private final Upload upload;
    private final String id;

    /** @param alone whether the pipeline read this load in one go, with nothing else between its records */
    public record Outcome(long rejected, boolean alone) {}

    /** Says what was read, and fails if it cannot be sent. For the options, see {@link Upload}. */
    public Loader(
            Topics topics,
            FileOptions.Result read,
            List<Path> paths,
            Optional<Epochs> epochs,
            Optional<String> dataset,
            boolean sync,
            Terminal terminal) {
        this.topics = topics;
        this.terminal = terminal;
        Map<Split, Long> counts = new EnumMap<>(Split.class);
        try (Progress progress = Progress.of(terminal, "Splitting", read.load().spool().records())) {
            read.load().forEach((input, split) -> {
                if (sync && dataset.isEmpty()) {
                    requireDefaultDataset(input.tags());
                }
                counts.merge(split, 1L, Long::sum);
                progress.step();
            });
        }
        describe(read, counts, paths, topics.pipeline(), terminal);
        long total = counts.getOrDefault(Split.TRAIN, 0L) * epochs.map(Epochs::count).orElse(1L)
                + counts.getOrDefault(Split.VALIDATION, 0L);
        this.upload = new Upload(read.load(), epochs, dataset, sync, total, terminal);
        this.id = upload.id();
    }

    /** The same for the same records in the same order. */
    public String id() {
        return id;
    }

    /** @param wait how long the pipeline may go without progress; empty not to wait, and so to learn of no rejection */
    public Outcome load(Optional<Duration> wait) {
        PipelineSettings pipeline = topics.pipeline();
        boolean once = pipeline.makesBatches() && !pipeline.hasCorpus();
        if (once && new SentLoads(topics).contains(id)) {
            terminal.notice(
                    "Warning: these same records were sent to %s before, so their rows will be there twice. With `corpus: true`, loading them again would change nothing."
                            .formatted(pipeline.name()));
        }
        Outcome outcome;
        try (ResumableSender sender = new ResumableSender(topics, id)) {
            long rejected = 0;
            if (wait.isPresent()) {
                rejected = new LoadWait(topics, sender, wait.get(), terminal).around(() -> send(sender), upload.records());
            } else {
                send(sender);
            }
            outcome = new Outcome(rejected, !sender.isResumed() && !sender.offsets().isInterleaved());
        }
        if (once) {
            new SentLoads(topics).add(id);
        }
        return outcome;
    }

    /** A sync makes one dataset equal to the files. It would empty the default one if the records named others. */
    private static void requireDefaultDataset(Tags tags) {
        String own = tags.dataset();
        if (own != null && !own.equals(Tags.DEFAULT_DATASET)) {
            throw new UsageFailure(
                    "%s names the dataset '%s', but a sync is for one dataset. Name it with `produce --sync --dataset`."
                            .formatted(tags.source(), own));
        }
    }

    private static void describe(FileOptions.Result read, Map<Split, Long> counts, List<Path> paths, PipelineSettings pipeline, Terminal terminal) {
        String shares = String.format(
                Locale.ROOT,
                ": %,d train, %,d validation",
                counts.getOrDefault(Split.TRAIN, 0L),
                counts.getOrDefault(Split.VALIDATION, 0L));
        terminal.result("Read %s%s."
                .formatted(
                        Terminal.count(read.load().spool().records(), "record"),
                        pipeline.makesBatches() ? shares : ""));
        terminal.counts("Skipped", read.skipped());
        if (read.load().spool().records() == 0) {
            throw new Failure("no_records", "There is nothing to send in %s.".formatted(paths));
        }
        for (Split split : Split.values()) {
            if (pipeline.makesBatches()
                    && !counts.containsKey(split)
                    && read.load().expects(split)) {
                terminal.notice(
                        ("Warning: no record of this load is in the %s split. With few songs, tunes or documents,"
                                        + " try --split ordered; for text without blank lines, lower --document-lines.")
                                .formatted(split.label()));
            }
        }
    }

    /** Returns the id of the flush that ends the load, if one was sent. */
    private Optional<String> send(ResumableSender sender) {
        Optional<String> flush = upload.send(sender);
        terminal
                .result("Sent %s to %s."
                        .formatted(
                                Terminal.count(upload.records() - sender.passedOver(), "record"),
                                topics.name(Topic.INPUT)));
        return flush;
    }
}

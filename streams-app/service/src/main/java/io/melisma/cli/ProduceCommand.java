package io.melisma.cli;

import io.melisma.app.DevFolder;
import io.melisma.arguments.FileOptions;
import io.melisma.arguments.TimeoutOption;
import io.melisma.client.Cluster;
import io.melisma.client.InputSender;
import io.melisma.client.ResumableSender;
import io.melisma.client.SentLoads;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.loading.Epochs;
import io.melisma.loading.LoadWait;
import io.melisma.loading.Upload;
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
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "produce", description = "Load files or folders. Nothing is sent until all of them have been read.")
final class ProduceCommand extends PipelineCommand implements Callable<Integer> {
    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "PATH",
            description = "Files, folders, or - for standard input.")
    private List<Path> paths;

    @Mixin
    private FileOptions files;

    @Option(names = "--wait", description = "Flush, and return when all rows are committed.")
    private boolean await;

    @Option(
            names = "--epochs",
            paramLabel = "N|A..B",
            converter = Epochs.Converter.class,
            description =
                    "Send the training records once for each epoch, 0 to N-1 or A to B, in a new order and with a flush after each.")
    private Optional<Epochs> epochs = Optional.empty();

    @Option(
            names = "--dataset",
            paramLabel = "NAME",
            description = "The part of the corpus that the records go into (default: each record's own, or default).")
    private Optional<String> dataset = Optional.empty();

    @Option(
            names = "--sync",
            description = "Also remove from the dataset what these files do not hold. It waits, as --wait does.")
    private boolean sync;

    @Mixin
    private TimeoutOption timeoutOption;

    @Override
    public Integer call() {
        PipelineSettings pipeline = pipeline();
        Duration timeout = timeoutOption.duration();
        if (epochs.isPresent() && !pipeline.makesBatches()) {
            throw new UsageFailure("--epochs repeats training records, and %s has none. Leave it out.".formatted(name));
        }
        checkCorpusOptions(pipeline);
        try (Cluster cluster = DevFolder.await(settings(), terminal(), this::connect)) {
            Topics topics = Topics.ensure(cluster, pipeline);
            try (FileOptions.Result read = files.read(pipeline, paths, InputSender.largestValue(topics), terminal())) {
                Map<Split, Long> counts = describe(read, pipeline);
                long total = counts.getOrDefault(Split.TRAIN, 0L)
                                * epochs.map(Epochs::count).orElse(1L)
                        + counts.getOrDefault(Split.VALIDATION, 0L);
                Upload upload = new Upload(read.load(), epochs, dataset, sync, total, terminal());
                checkOwnDatasets(read);
                String load = upload.id();
                boolean once = pipeline.makesBatches() && !pipeline.hasCorpus();
                if (once && new SentLoads(topics).contains(load)) {
                    terminal()
                            .notice(
                                    "Warning: these same records were sent to %s before, so their rows will be there twice. With `corpus: true`, loading them again would change nothing."
                                            .formatted(name));
                }
                long rejected = 0;
                try (ResumableSender sender = new ResumableSender(topics, load)) {
                    if (await || sync) {
                        rejected = new LoadWait(topics, sender, timeout, terminal())
                                .around(() -> send(topics, upload, sender));
                    } else {
                        send(topics, upload, sender);
                    }
                }
                if (once) {
                    new SentLoads(topics).add(load);
                }
                return rejected > 0 || read.skipped().containsKey(FileOptions.TOO_LARGE)
                        ? ExitCode.SOFTWARE
                        : ExitCode.OK;
            }
        }
    }

    private void checkCorpusOptions(PipelineSettings pipeline) {
        if (sync || dataset.isPresent()) {
            pipeline.requireCorpus(sync ? "--sync" : "--dataset");
        }
        if (dataset.isPresent() && !Tags.isDataset(dataset.get())) {
            throw new UsageFailure(
                    "--dataset '%s' cannot name a dataset. Use %s.".formatted(dataset.get(), Tags.DATASET_RULE));
        }
        if (epochs.isPresent() && pipeline.hasCorpus()) {
            throw new UsageFailure(
                    "%s has a corpus, whose feeds make any epoch from one load. Leave out --epochs.".formatted(name));
        }
    }

    /** A sync makes one dataset equal to the files. It would empty the default one if the records named others. */
    private void checkOwnDatasets(FileOptions.Result read) {
        if (sync && dataset.isEmpty()) {
            read.load().forEach((input, split) -> {
                String own = input.tags().dataset();
                if (own != null && !own.equals(Tags.DEFAULT_DATASET)) {
                    throw new UsageFailure(
                            "%s names the dataset '%s', but --sync is for one dataset. Name it with --dataset."
                                    .formatted(input.tags().source(), own));
                }
            });
        }
    }

    /** Returns the number of records in each split. */
    private Map<Split, Long> describe(FileOptions.Result read, PipelineSettings pipeline) {
        Terminal terminal = terminal();
        Map<Split, Long> counts = new EnumMap<>(Split.class);
        read.load().forEach((input, split) -> counts.merge(split, 1L, Long::sum));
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
        return counts;
    }

    /** Returns the id of the flush that ends the load, if one was sent. */
    private Optional<String> send(Topics topics, Upload upload, ResumableSender sender) {
        Optional<String> flush = upload.send(sender);
        terminal()
                .result("Sent %s to %s."
                        .formatted(
                                Terminal.count(upload.records() - sender.passedOver(), "record"),
                                topics.name(Topic.INPUT)));
        return flush;
    }
}

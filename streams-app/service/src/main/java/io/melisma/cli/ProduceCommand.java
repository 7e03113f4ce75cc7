package io.melisma.cli;

import io.melisma.loading.Loader;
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
                long rejected = new Loader(topics, read, paths, epochs, dataset, sync, terminal())
                        .load(Optional.of(timeout).filter(any -> await || sync))
                        .rejected();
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
}

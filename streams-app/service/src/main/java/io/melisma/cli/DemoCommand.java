package io.melisma.cli;

import io.melisma.app.Application;
import io.melisma.app.DemoFolder;
import io.melisma.client.Cluster;
import io.melisma.client.FeedEpoch;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Settings;
import io.melisma.embedded.EmbeddedBroker;
import io.melisma.embedded.EmbeddedRegistry;
import io.melisma.error.Failure;
import io.melisma.output.TextFormat;
import io.melisma.records.Split;
import io.melisma.stages.BatchPipeline;
import io.melisma.terminal.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "demo", description = "Run the examples through a local broker, and show a batch of each kind.")
final class DemoCommand implements Callable<Integer> {
    private static final int ROWS_SHOWN = 2;
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    @ParentCommand
    private Main main;

    @Option(names = "--keep", description = "Stay up afterwards, so that you can read the topics or send more.")
    private boolean keep;

    @Override
    public Integer call() throws IOException {
        Terminal terminal = main.terminal();
        CompletableFuture<Void> stop = terminal.stopRequests().get();
        terminal.notice("Starting a Kafka broker and a schema registry...");
        try (DemoFolder folder = new DemoFolder();
                EmbeddedRegistry registry = EmbeddedRegistry.start(folder.resolve("data"), "127.0.0.1", 0);
                EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("data"), "127.0.0.1", 0)) {
            Settings settings = main.settings(folder.writeSettings(broker.bootstrapServers(), registry.url()));
            List<String> songs = List.of("songs", folder.file("songs.csv"));
            List<String> news = List.of("news", folder.file("news.en.txt"), "--target", folder.file("news.nb.txt"));
            List<String> tunes = List.of("tunes", folder.file("tunes.jsonl"));
            List<String> midi = List.of("midi", folder.file("midi"));
            melisma(settings, List.of("vocab", "fit"), songs);
            melisma(settings, List.of("vocab", "fit"), news);
            melisma(settings, List.of("vocab", "fit"), midi);
            try (Application application =
                    new Application(keep ? settings.preferringPage() : settings, folder.resolve("state"))) {
                terminal.notice("Sending the examples through the pipelines...");
                CompletableFuture<Void> loaded = CompletableFuture.allOf(
                        produce(settings, songs),
                        produce(settings, news),
                        produce(settings, tunes),
                        produce(settings, midi));
                application.runUntil(CompletableFuture.anyOf(loaded, stop));
                if (stop.isDone()) {
                    return ExitCode.SOFTWARE;
                }
                show(settings);
                if (keep) {
                    explain(settings, application);
                    application.runUntil(stop);
                }
            }
        }
        return ExitCode.OK;
    }

    private CompletableFuture<Void> produce(Settings settings, List<String> files) {
        return CompletableFuture.runAsync(
                () -> melisma(settings, List.of("produce", "--sync"), files), task -> new Thread(task).start());
    }

    /** Runs a command as a user would. What it prints is shown only if it fails. */
    private void melisma(Settings settings, List<String> command, List<String> files) {
        List<String> args = new ArrayList<>(command);
        args.addAll(List.of("-c", settings.file().toString()));
        args.addAll(files);
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        PrintStream capture = new PrintStream(text, true, StandardCharsets.UTF_8);
        Terminal terminal = main.terminal();
        Terminal quiet =
                new Terminal(terminal.in(), capture, capture, terminal.environment(), false, CompletableFuture::new);
        if (Main.execute(quiet, args.toArray(String[]::new)) != ExitCode.OK) {
            throw new Failure(
                    "demo_failed",
                    "`%s` failed:%n%s".formatted(String.join(" ", args), text.toString(StandardCharsets.UTF_8)));
        }
    }

    private void show(Settings settings) {
        try (Cluster cluster = Cluster.connect(settings.connection())) {
            for (PipelineSettings pipeline : settings.pipelines()) {
                try (BatchPipeline<?> loaded = pipeline.load()) {
                    TextFormat text = new TextFormat(loaded, main.terminal(), ROWS_SHOWN);
                    main.terminal().result("");
                    text.write(FeedEpoch.firstBatch(Topics.existing(cluster, pipeline), Split.TRAIN, TIMEOUT));
                }
            }
        }
    }

    private void explain(Settings settings, Application application) {
        main.terminal().result("""

                        Kafka            %s
                        Schema registry  %s
                        Metrics          %s/metrics
                        Settings         %s

                        See what the model is fed: %5$s
                        In another terminal, try:  bin/melisma consume songs -c %4$s
                        To hear what a model is fed:  bin/melisma consume midi --format midi --out heard -c %4$s
                        Ctrl-C stops the demo and deletes its data.""".formatted(
                        settings.connection().servers(),
                        settings.connection().registryUrl(),
                        application.url(),
                        settings.file(),
                        application.pageUrl().orElse("the settings turn the page off")));
    }
}

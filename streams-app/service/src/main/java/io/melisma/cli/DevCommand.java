package io.melisma.cli;

import io.melisma.app.LocalCluster;
import io.melisma.app.Application;
import io.melisma.app.DevFolder;
import io.melisma.deployment.Connection;
import io.melisma.deployment.Settings;
import io.melisma.embedded.EmbeddedBroker;
import io.melisma.embedded.EmbeddedRegistry;
import io.melisma.settings.Section;
import io.melisma.terminal.Terminal;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "dev",
        description =
                "Run a local broker and schema registry at the settings' addresses, and the pipelines, until stopped.")
final class DevCommand implements Runnable {
    @ParentCommand
    private Main main;

    @Option(
            names = "--data-dir",
            paramLabel = "DIR",
            description = "Where topics, schemas and state are kept (default: .melisma/dev beside the settings).")
    private Optional<Path> dataDir = Optional.empty();

    @Option(names = "--no-pipelines", description = "Run only the broker and the registry.")
    private boolean noPipelines;

    @Override
    public void run() {
        Settings given = main.settings();
        Terminal terminal = main.terminal();
        CompletableFuture<Void> stop = terminal.stopRequests().get();
        try (LocalCluster local = new LocalCluster(given, dataDir.orElse(DevFolder.of(given)), terminal)) {
            if (noPipelines) {
                stop.join();
                return;
            }
            try (Application application = local.startPipelines()) {
                application.announce(terminal);
                application.runUntil(stop);
            }
        }
    }
}

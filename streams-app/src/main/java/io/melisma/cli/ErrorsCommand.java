package io.melisma.cli;

import io.melisma.client.Cluster;
import io.melisma.client.ErrorRecord;
import io.melisma.client.TopicReader;
import io.melisma.client.Topics;
import io.melisma.config.PipelineSettings;
import io.melisma.config.Settings;
import io.melisma.config.Topic;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "errors", description = "List a pipeline's rejected records, with the reasons.")
final class ErrorsCommand implements Runnable {
    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "PIPELINE")
    private String name;

    @Override
    public void run() {
        Settings settings = main.settings();
        PipelineSettings pipeline = settings.pipeline(name);
        AtomicLong count = new AtomicLong();
        try (Cluster cluster = Cluster.connect(settings.connection());
                TopicReader errors = new TopicReader(Topics.existing(cluster, pipeline), Topic.ERRORS)) {
            errors.readToEnd(record -> {
                count.incrementAndGet();
                main.terminal().result(ErrorRecord.read(record.headers()).describe());
                return !main.terminal().out().checkError();
            });
        }
        main.terminal().notice(Terminal.count(count.get(), "rejected record") + ".");
    }
}

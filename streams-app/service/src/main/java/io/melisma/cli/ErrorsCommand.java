package io.melisma.cli;

import io.melisma.client.Cluster;
import io.melisma.client.ErrorRecord;
import io.melisma.client.RejectedRecords;
import io.melisma.client.TopicReader;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.terminal.Terminal;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(name = "errors", description = "List a pipeline's rejected records, with the reasons.")
final class ErrorsCommand extends PipelineCommand implements Callable<Integer> {
    @Option(names = "--replay", description = "Send back to the input topic those that were not sent back before.")
    private boolean replay;

    @Override
    public Integer call() {

        PipelineSettings pipeline = pipeline();
        try (Cluster cluster = connect()) {
            Topics topics = Topics.existing(cluster, pipeline);
            return replay ? replay(topics, terminal()) : list(topics, terminal());
        }
    }

    private static int list(Topics topics, Terminal terminal) {
        AtomicLong count = new AtomicLong();
        try (TopicReader errors = new TopicReader(topics, Topic.ERRORS)) {
            errors.readToEnd(record -> {
                count.incrementAndGet();
                terminal.result(ErrorRecord.read(record.headers()).describe());
                return !terminal.out().checkError();
            });
        }
        terminal.notice(Terminal.count(count.get(), "rejected record") + ".");
        return ExitCode.OK;
    }

    private static int replay(Topics topics, Terminal terminal) {
        AtomicLong left = new AtomicLong();
        long sent = RejectedRecords.run(topics, reason -> {
            left.incrementAndGet();
            terminal.notice(reason);
        });
        terminal.result("Sent %s back to %s.".formatted(Terminal.count(sent, "record"), topics.name(Topic.INPUT)));
        return left.get() == 0 ? ExitCode.OK : ExitCode.SOFTWARE;
    }
}

package io.melisma.cli;

import io.melisma.client.Cluster;
import io.melisma.client.CorpusListing;
import io.melisma.client.StatusTopic;
import io.melisma.client.Topics;
import io.melisma.corpus.Stored;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.error.Failure;
import io.melisma.status.CorpusSummary;
import io.melisma.streams.PipelineTopology;
import io.melisma.terminal.Terminal;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "corpus", description = "Show a corpus: its examples and tokens, by dataset and split.")
final class CorpusCommand extends PipelineCommand implements Runnable {
    @Option(
            names = "--list",
            description = "List each id instead: dataset, split, id and source, with tabs between them.")
    private boolean list;

    @Override
    public void run() {
        PipelineSettings pipeline = pipeline();
        pipeline.requireCorpus("`corpus`");
        try (Cluster cluster = connect()) {
            Topics topics = Topics.existing(cluster, pipeline);
            CorpusSummary corpus = StatusTopic.read(topics).corpus();
            if (corpus.partitions() < topics.partitionCount(Topic.INPUT)) {
                throw new Failure(
                        "not_started",
                        "Pipeline %s has not reported its corpus yet. Start it with `melisma run` or `melisma dev`."
                                .formatted(name));
            }
            if (list) {
                CorpusListing.read(topics, PipelineTopology.corpusChangelog(pipeline)).stream()
                        .filter(example -> example.part() == 0)
                        .forEach(this::print);
            } else {
                print(corpus);
            }
        }
    }

    private void print(Stored.Listed example) {
        String source = Objects.requireNonNullElse(
                Objects.requireNonNull(example.origin()).source(), "");
        terminal()
                .result(Stream.of(
                                example.name().dataset(),
                                example.split().label(),
                                example.name().id(),
                                source)
                        .map(text -> Terminal.oneLine(text).replace("\t", "\\t"))
                        .collect(Collectors.joining("\t")));
    }

    private void print(CorpusSummary corpus) {
        Terminal terminal = terminal();
        if (corpus.datasets().isEmpty()) {
            terminal.result("The corpus is empty. Load it with `melisma produce %s PATH --sync`.".formatted(name));
        }
        corpus.datasets()
                .forEach((dataset, splits) -> splits.forEach((split, size) -> terminal.result("%s, %s: %s, %s"
                        .formatted(
                                dataset,
                                split,
                                Terminal.count(size.examples(), "example"),
                                Terminal.count(size.tokens(), "token")))));
        if (corpus.oldVersions() > 0) {
            terminal.result("Kept for open epochs: %s.".formatted(Terminal.count(corpus.oldVersions(), "old example")));
        }
        if (corpus.unfinished() > 0) {
            terminal.notice(
                    "Warning: %s had no last record yet. Sent again without an `index`, such a document would be there twice."
                            .formatted(Terminal.count(corpus.unfinished(), "id")));
        }
    }
}

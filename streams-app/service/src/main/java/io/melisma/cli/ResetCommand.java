package io.melisma.cli;

import io.melisma.client.Cluster;
import io.melisma.client.Reset;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.error.UsageFailure;
import io.melisma.streams.PipelineTopology;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "reset",
        description =
                "Clear a stopped pipeline's offsets, state and output, so that it makes its rows again from its input.")
final class ResetCommand extends PipelineCommand implements Runnable {
    @Option(names = "--yes", description = "Confirm that the batches and errors are to be deleted.")
    private boolean yes;

    @Option(names = "--force", description = "Go on even if some of the input has expired.")
    private boolean force;

    @Override
    public void run() {
        PipelineSettings pipeline = pipeline();
        if (!yes) {
            throw new UsageFailure("This deletes every batch and error of %s, and keeps its input. Add --yes to go on."
                    .formatted(name));
        }
        try (Cluster cluster = connect()) {
            Reset reset = new Reset(
                    pipeline.hasCorpus() ? Topics.ensure(cluster, pipeline) : Topics.existing(cluster, pipeline));
            if (!force) {
                reset.requireWholeInput();
            }
            String generation =
                    reset.run(PipelineTopology.changelogs(pipeline), PipelineTopology.corpusChangelog(pipeline));
            terminal().result("%s starts over when it next runs, as generation %s.".formatted(name, generation));
        }
    }
}

package io.melisma.cli;

import io.melisma.arguments.FeedOptions;
import io.melisma.arguments.TimeoutOption;
import io.melisma.client.Cluster;
import io.melisma.client.FeedEpoch;
import io.melisma.client.FeedLink;
import io.melisma.client.GroupLag;
import io.melisma.client.StatusTopic;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.error.UsageFailure;
import io.melisma.loading.Epochs;
import io.melisma.records.Split;
import io.melisma.status.CorpusStatus;
import io.melisma.terminal.Terminal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "feed",
        description = "Make, list or delete the feeds of a corpus, or ask for epochs on behalf of a consumer.")
final class FeedCommand extends PipelineCommand implements Runnable {
    @Option(names = "--name", paramLabel = "NAME", description = "The feed (default: default).")
    private Optional<String> feedName = Optional.empty();

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A setting of a new feed, such as batch.rows=8. Give it once for each.")
    private Map<String, String> values = new TreeMap<>();

    @Option(
            names = "--epochs",
            paramLabel = "N|A..B",
            converter = Epochs.Converter.class,
            description = "Write the epochs 0 to N-1, or A to B, to the feed's topic, as fast as the group reads them.")
    private Optional<Epochs> epochs = Optional.empty();

    @Option(names = "--split", paramLabel = "train|validation", description = "Default: train.")
    private Split split = Split.TRAIN;

    @Option(
            names = "--group",
            paramLabel = "GROUP",
            description = "The consumer group whose commits set the pace (default: the topic's name and .trainer).")
    private Optional<String> group = Optional.empty();

    @Option(names = "--list", description = "Show each feed with its settings and progress.")
    private boolean list;

    @Option(names = "--delete", description = "Delete the feed and its topic.")
    private boolean delete;

    @Mixin
    private TimeoutOption timeoutOption;

    @Override
    public void run() {
        PipelineSettings pipeline = pipeline();
        pipeline.requireCorpus("`feed`");
        String feed = FeedOptions.name("--name", feedName);
        boolean makes = epochs.isPresent() || !values.isEmpty();
        if ((list && (delete || makes)) || (delete && makes) || (!list && !makes && feedName.isEmpty())) {
            throw new UsageFailure(
                    "Give --list, or --name with --delete, or make a feed with --name, --set and --epochs.");
        }
        Duration timeout = timeoutOption.duration();
        try (Cluster cluster = connect()) {
            Topics topics = Topics.existing(cluster, pipeline);
            if (list) {
                list(StatusTopic.read(topics).corpus().feeds());
                return;
            }
            try (FeedLink link = new FeedLink(topics, feed, timeout, terminal()::notice)) {
                if (delete) {
                    FeedOptions.known(topics, feed);
                    link.delete();
                    terminal().result("Deleted the feed %s.".formatted(feed));
                } else if (epochs.isPresent()) {
                    serve(cluster, link, pipeline.feedTopic(feed, split), epochs.get());
                } else {
                    terminal()
                            .result("The feed %s writes to %s."
                                    .formatted(feed, link.define(given()).topic()));
                }
            }
        }
    }

    private @Nullable Map<String, String> given() {
        return values.isEmpty() ? null : values;
    }

    /** Half of {@code ahead} is asked for, and half may wait for the group. */
    private void serve(Cluster cluster, FeedLink link, String topic, Epochs range) {
        link.define(given());
        GroupLag lag = new GroupLag(cluster, group.orElse(topic + ".trainer"), terminal()::notice);
        for (int number = range.first(); number <= range.last(); number++) {
            FeedEpoch epoch = new FeedEpoch(link, given(), split, number);
            long half = epoch.terms().ahead() / 2;
            AtomicLong batches = new AtomicLong();
            epoch.read(Long.MAX_VALUE, half, batch -> {
                batches.incrementAndGet();
                lag.await(batch, half);
                return true;
            });
            terminal().result("Epoch %d: %s in %s.".formatted(number, Terminal.count(batches.get(), "batch"), topic));
        }
        lag.finish();
    }

    private void list(Map<String, CorpusStatus.Feed> feeds) {
        if (feeds.isEmpty()) {
            terminal().result("No feed has been read yet.");
        }
        feeds.forEach((feed, status) -> {
            CorpusStatus.Progress progress = status.progress();
            terminal()
                    .result("%s: %s; open epochs %s%s"
                            .formatted(
                                    feed,
                                    status.settings().isEmpty() ? "the pipeline's settings" : status.settings(),
                                    status.openEpochs(),
                                    progress == null
                                            ? ""
                                            : "; in epoch %d, %s read and %d more asked for"
                                                    .formatted(
                                                            progress.epoch(),
                                                            Terminal.count(progress.position(), "batch"),
                                                            progress.lead())));
        });
    }
}

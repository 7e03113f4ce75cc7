package io.melisma.cli;

import io.melisma.arguments.FeedOptions;
import io.melisma.arguments.TimeoutOption;
import io.melisma.client.Cluster;
import io.melisma.client.FeedEpoch;
import io.melisma.client.FeedLink;
import io.melisma.client.OutputTopic;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.deployment.Topic;
import io.melisma.error.UsageFailure;
import io.melisma.output.AnnotationFormats;
import io.melisma.output.BatchFormat;
import io.melisma.output.ExpiryNotice;
import io.melisma.output.InputOrder;
import io.melisma.output.JsonLinesFormat;
import io.melisma.output.MidiFormat;
import io.melisma.output.MidiOutput;
import io.melisma.output.NpzFormat;
import io.melisma.output.TextFormat;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Split;
import io.melisma.stages.BatchPipeline;
import io.melisma.terminal.Terminal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "consume",
        description = "Read a pipeline's committed batches or annotations, from the start to the current end.")
final class ConsumeCommand extends PipelineCommand implements Runnable {
    private static final long AHEAD_BYTES = 32_000_000;

    enum Format {
        TEXT,
        JSONL,
        CONLLU,
        NPZ,
        MIDI
    }

    @Option(names = "--split", paramLabel = "train|validation", description = "Default: train.")
    private Optional<Split> split = Optional.empty();

    @Option(
            names = "--format",
            paramLabel = "text|jsonl|conllu|npz|midi",
            description =
                    "Words and notes (default), one JSON object a line, CoNLL-U for annotations, one NumPy file a batch, or one MIDI file a row.")
    private Format format = Format.TEXT;

    @Option(names = "--out", paramLabel = "DIR", description = "The folder for the files of --format npz or midi.")
    private Optional<Path> out = Optional.empty();

    @Option(names = "--follow", description = "Keep reading as batches are committed.")
    private boolean follow;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many batches or annotations.")
    private long limit = Long.MAX_VALUE;

    @Option(names = "--feed", paramLabel = "NAME", description = "The feed of a corpus to read (default: default).")
    private Optional<String> feed = Optional.empty();

    @Option(
            names = "--epoch",
            paramLabel = "N",
            description = "The epoch of a corpus to read (default: 0). With --follow, the later ones too.")
    private Optional<Integer> epoch = Optional.empty();

    @Option(
            names = "--source",
            paramLabel = "FILE",
            description = "For annotations: only the sentences that came from this file, in its order.")
    private Optional<String> source = Optional.empty();

    @Mixin
    private TimeoutOption timeoutOption;

    @Override
    public void run() {
        PipelineSettings pipeline = pipeline();
        if (out.isPresent() != (format == Format.NPZ || format == Format.MIDI)) {
            throw new UsageFailure("--format %s and --out DIR go together; text and jsonl go to standard output."
                    .formatted(format == Format.MIDI ? "midi" : "npz"));
        }
        if (source.isPresent() && (pipeline().makesBatches() || follow)) {
            throw new UsageFailure("--source needs a pipeline of the kind decode, and does not go with --follow.");
        }
        if (limit < 1) {
            throw new UsageFailure("--limit must be 1 or more, but is %d.".formatted(limit));
        }
        if (feed.isPresent() || epoch.isPresent()) {
            pipeline.requireCorpus(feed.isPresent() ? "--feed" : "--epoch");
        }
        if (epoch.orElse(0) < 0) {
            throw new UsageFailure("--epoch must be 0 or more, but is %d.".formatted(epoch.get()));
        }
        if (!pipeline.makesBatches()) {
            readAnnotations();
            return;
        }
        switch (format) {
            case CONLLU ->
                throw new UsageFailure(
                        "--format conllu is for a decode pipeline, but %s makes batches. Choose another format."
                                .formatted(name));
            case JSONL -> read(new JsonLinesFormat(terminal().out()));
            case NPZ -> read(new NpzFormat(out.orElseThrow(), terminal()));
            case MIDI -> {
                try (BatchPipeline<?> loaded = load()) {
                    MidiOutput output = MidiOutput.of(loaded, name, terminal());
                    read(new MidiFormat(loaded, output, out.orElseThrow()));
                }
            }
            case TEXT -> {
                try (BatchPipeline<?> loaded = load()) {
                    read(new TextFormat(loaded, terminal(), Integer.MAX_VALUE));
                }
            }
        }
    }

    /** With the settings of the feed, since those give the rows their shape. */
    private BatchPipeline<?> load() {
        if (feed.isEmpty()) {
            return pipeline().load();
        }
        try (Cluster cluster = connect()) {
            return pipeline()
                    .forFeed(FeedOptions.known(Topics.existing(cluster, pipeline()), FeedOptions.name("--feed", feed)))
                    .load();
        }
    }

    private void readFeed(BatchFormat writer, Split chosen) {
        String feedName = FeedOptions.name("--feed", feed);
        Duration timeout = timeoutOption.duration();
        try (Cluster cluster = connect()) {
            Topics topics = Topics.existing(cluster, pipeline());
            Map<String, String> values = FeedOptions.known(topics, feedName);
            OutputTopic<StampedBatch> batches = OutputTopic.batches(topics, chosen);
            AtomicLong left = new AtomicLong(limit);
            try (FeedLink link = new FeedLink(topics, feedName, timeout, terminal()::notice)) {
                boolean more = true;
                for (int number = epoch.orElse(0); more; number++) {
                    FeedEpoch one = new FeedEpoch(link, values, chosen, number);
                    more = one.read(
                                    left.get(),
                                    Math.min(AHEAD_BYTES, one.terms().ahead()),
                                    record -> {
                                        writer.write(batches.decode(record));
                                        left.decrementAndGet();
                                        return !terminal().out().checkError();
                                    })
                            && follow
                            && chosen == Split.TRAIN;
                }
            }
        }
    }

    private void read(BatchFormat writer) {
        Split chosen = split.orElse(Split.TRAIN);
        if (pipeline().hasCorpus()) {
            readFeed(writer, chosen);
            return;
        }
        Topic topic = Topic.of(chosen);
        long count;
        try (Cluster cluster = connect()) {
            Topics topics = Topics.existing(cluster, pipeline());
            ExpiryNotice expiry = new ExpiryNotice(topics.name(topic), topics.partitionCount(topic), terminal());
            count = copy(OutputTopic.batches(topics, chosen), expiry.andThen(writer::write));
        }
        if (count == 0) {
            terminal()
                    .notice(
                            "There is no %s batch yet. Rows wait in a pool until it is full or idle; `melisma flush %s` emits them."
                                    .formatted(chosen.label(), name));
        }
    }

    private void readAnnotations() {
        Terminal terminal = terminal();
        Function<StampedAnnotation, String> writer = switch (format) {
            case TEXT -> AnnotationFormats::text;
            case JSONL -> found -> Terminal.harmlessJson(AnnotationFormats.json(found));
            case CONLLU -> AnnotationFormats::conllu;
            default ->
                throw new UsageFailure("%s makes annotations. Use --format text, jsonl or conllu.".formatted(name));
        };
        if (split.isPresent()) {
            throw new UsageFailure("%s makes annotations, and has no splits. Leave out --split.".formatted(name));
        }
        Consumer<String> print = switch (format) {
            case TEXT -> terminal::result;
            case CONLLU -> terminal.interactive() ? terminal::data : terminal.out()::println;
            default -> terminal.out()::println;
        };
        try (Cluster cluster = connect()) {
            OutputTopic<StampedAnnotation> topic = OutputTopic.annotations(Topics.existing(cluster, pipeline()));
            long count = (format == Format.CONLLU || source.isPresent()) && !follow
                    ? copyInOrder(topic, writer, print)
                    : copy(topic, found -> print.accept(writer.apply(found)));
            if (count == 0) {
                terminal.notice("There is no annotation yet. `melisma errors %s` lists any rejected predictions."
                        .formatted(name));
            }
        }
    }

    private long copyInOrder(
            OutputTopic<StampedAnnotation> topic, Function<StampedAnnotation, String> writer, Consumer<String> print) {
        InputOrder order = new InputOrder(source, writer);
        topic.readToEnd(found -> {
            order.add(found);
            return true;
        });
        List<String> sentences = order.sentences().limit(limit).toList();
        order.notices().forEach(terminal()::notice);
        sentences.forEach(print);
        return sentences.size();
    }

    /** Writes the topic's values, and returns how many there were. */
    private <T> long copy(OutputTopic<T> topic, Consumer<T> writer) {
        AtomicLong count = new AtomicLong();
        Predicate<T> reader = value -> {
            writer.accept(value);
            // An error on standard output is a reader such as `head` that has had enough.
            return count.incrementAndGet() < limit && !terminal().out().checkError();
        };
        if (follow) {
            topic.follow(reader);
        } else {
            topic.readToEnd(reader);
        }
        return count.get();
    }
}

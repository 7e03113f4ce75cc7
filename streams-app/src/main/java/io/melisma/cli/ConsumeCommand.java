package io.melisma.cli;

import io.melisma.client.Batches;
import io.melisma.client.Cluster;
import io.melisma.client.Topics;
import io.melisma.config.PipelineSettings;
import io.melisma.config.Settings;
import io.melisma.error.UsageFailure;
import io.melisma.input.Split;
import io.melisma.partition.Plan;
import io.melisma.pipeline.StampedBatch;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "consume", description = "Read a pipeline's committed batches, from the start to the current end.")
final class ConsumeCommand implements Runnable {
    enum Format {
        TEXT,
        JSONL,
        NPZ,
        MIDI
    }

    @ParentCommand
    private Main main;

    @Parameters(paramLabel = "PIPELINE")
    private String name;

    @Option(names = "--split", paramLabel = "train|validation", description = "Default: train.")
    private Split split = Split.TRAIN;

    @Option(
            names = "--format",
            paramLabel = "text|jsonl|npz|midi",
            description =
                    "Words and notes (default), one JSON object a batch, one NumPy file a batch, or one MIDI file a row.")
    private Format format = Format.TEXT;

    @Option(names = "--out", paramLabel = "DIR", description = "The folder for the files of --format npz or midi.")
    private Optional<Path> out = Optional.empty();

    @Option(names = "--follow", description = "Keep reading as batches are committed.")
    private boolean follow;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after this many batches.")
    private long limit = Long.MAX_VALUE;

    @Override
    public void run() {
        Settings settings = main.settings();
        PipelineSettings pipeline = settings.pipeline(name);
        if (out.isPresent() != (format == Format.NPZ || format == Format.MIDI)) {
            throw new UsageFailure("--format %s and --out DIR go together; text and jsonl go to standard output."
                    .formatted(format == Format.MIDI ? "midi" : "npz"));
        }
        if (limit < 1) {
            throw new UsageFailure("--limit must be 1 or more, but is %d.".formatted(limit));
        }
        switch (format) {
            case JSONL ->
                read(settings, pipeline, new JsonLinesFormat(main.terminal().out()));
            case NPZ -> read(settings, pipeline, new NpzFormat(out.orElseThrow(), main.terminal()));
            case MIDI -> {
                try (Plan<?> plan = Vocabularies.load(pipeline)) {
                    MidiOutput output = MidiOutput.of(plan, name, main.terminal());
                    read(settings, pipeline, new MidiFormat(plan, output, out.orElseThrow()));
                }
            }
            case TEXT -> {
                try (Plan<?> plan = Vocabularies.load(pipeline)) {
                    read(settings, pipeline, new TextFormat(plan, main.terminal(), Integer.MAX_VALUE));
                }
            }
        }
    }

    private void read(Settings settings, PipelineSettings pipeline, BatchFormat writer) {
        AtomicLong count = new AtomicLong();
        Predicate<StampedBatch> reader = batch -> {
            writer.write(batch);
            // An error on standard output is a reader such as `head` that has had enough.
            return count.incrementAndGet() < limit && !main.terminal().out().checkError();
        };
        try (Cluster cluster = Cluster.connect(settings.connection())) {
            Batches batches = new Batches(Topics.existing(cluster, pipeline), split);
            if (follow) {
                batches.follow(reader);
            } else {
                batches.readToEnd(reader);
            }
        }
        if (count.get() == 0) {
            main.terminal()
                    .notice(
                            "There is no %s batch yet. Rows wait in a pool until it is full or idle; `melisma flush %s` emits them."
                                    .formatted(split.label(), name));
        }
    }
}

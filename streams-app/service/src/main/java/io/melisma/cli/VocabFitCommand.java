package io.melisma.cli;

import io.melisma.arguments.FileOptions;
import io.melisma.client.Cluster;
import io.melisma.client.InputTopic;
import io.melisma.client.Topics;
import io.melisma.deployment.PipelineSettings;
import io.melisma.error.Failure;
import io.melisma.error.Rejection;
import io.melisma.error.UsageFailure;
import io.melisma.pipeline.Fit;
import io.melisma.pipeline.Kind;
import io.melisma.records.Input;
import io.melisma.records.Split;
import io.melisma.status.UnicodeTables;
import io.melisma.terminal.Terminal;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fit",
        description = "Build a pipeline's vocabulary from files, or from its input topic if none is named.")
final class VocabFitCommand extends PipelineCommand implements Callable<Integer> {
    @Parameters(
            index = "1..*",
            arity = "0..*",
            paramLabel = "PATH",
            description = "Files, folders, or - for standard input.")
    private List<Path> paths = List.of();

    @Mixin
    private FileOptions files;

    @Option(names = "--force", description = "Replace a vocabulary that exists. Ids may change.")
    private boolean force;

    @Option(names = "--if-missing", description = "Succeed and do nothing if the vocabulary exists.")
    private boolean ifMissing;

    private final Map<String, Long> skipped = new TreeMap<>();
    private final Set<String> named = new HashSet<>();
    private long counted;

    @Override
    public Integer call() throws IOException {
        PipelineSettings pipeline = pipeline();
        if (paths.isEmpty() && !files.areDefaults()) {
            throw new UsageFailure(
                    "Flags such as --split and --column apply to files. Name some, or leave the flags out to fit from the input topic.");
        }
        fit(pipeline, pipeline.kind());
        return ExitCode.OK;
    }

    private <I extends Input> void fit(PipelineSettings pipeline, Kind<I> kind) throws IOException {
        Terminal terminal = terminal();
        Fit<I> fit = kind.fit();
        List<Path> wanted = fit.files().stream()
                .filter(file -> force || !Files.exists(file))
                .toList();
        if (wanted.isEmpty() && ifMissing) {
            fit.files().forEach(file -> terminal.result("Kept " + file + "."));
            return;
        }
        if (wanted.isEmpty()) {
            throw new Failure(
                    "file_exists",
                    "%s exists, and a model may depend on its ids. Add --force to replace it."
                            .formatted(fit.files().get(0)));
        }
        if (paths.isEmpty()) {
if (pipeline.hasCorpus()) {
terminal.notice("Counting all records of the input topic, also any that were replaced or removed later. To avoid that, name the files.");
}
try (Cluster cluster = connect()) {
                InputTopic.readOnce(
                        Topics.existing(cluster, pipeline),
                        input -> add(
                                kind, fit, input, pipeline.common().validation().of(input), byId(input)),
                        this::skip);
            }
        } else {
            try (FileOptions.Result read = files.read(pipeline, paths, Integer.MAX_VALUE, terminal)) {
                skipped.putAll(read.skipped());
                read.load().forEach((input, split) -> add(kind, fit, input, split, new Fit.Place("", counted)));
            }
        }
        if (!skipped.isEmpty()) {
            terminal.notice("Skipped: " + Terminal.reasons(skipped) + ".");
        }
        if (counted == 0) {
            throw new Failure(
                    "no_records",
                    "There is nothing to fit in %s. Name some files, or `melisma produce` them first."
                            .formatted(paths.isEmpty() ? "the input topic" : paths));
        }
        // A vocabulary file does not say which Java fitted it, so whichever side is not on 17 has to speak.
        if (kind.inputType().hasTextForm()) {
            UnicodeTables.ofThisJava().warning().ifPresent(warning -> terminal.notice("Warning: " + warning));
        }
        write(fit, wanted);
        fit.summary(wanted).forEach(terminal::result);
        for (Path file : fit.files()) {
            terminal.result(
                    wanted.contains(file) ? "Wrote " + file + "." : "Kept " + file + "; --force would replace it.");
        }
    }

    private static Fit.Place byId(Input input) {
        return new Fit.Place(input.id(), input.index());
    }

    private <I extends Input> void add(Kind<I> kind, Fit<I> fit, Input input, Split split, Fit.Place place) {
        try {
            fit.add(kind.inputType().cast(input), split, place);
            counted++;
        } catch (Rejection rejection) {
            skip(rejection);
            if (!input.type().hasTextForm() && named.add(String.valueOf(rejection.getMessage()))) {
                terminal().notice("Skipping " + rejection.getMessage());
            }
        }
    }

    private void skip(Rejection rejection) {
        skipped.merge(rejection.reason().label(), 1L, Long::sum);
    }

    /** A pipeline that is waiting for these files never sees half of one. */
    private static void write(Fit<?> fit, List<Path> files) throws IOException {
        Map<Path, Path> partials = new LinkedHashMap<>();
        try {
            for (Path file : files) {
                Path partial = file.toAbsolutePath().resolveSibling("." + file.getFileName() + "." + UUID.randomUUID());
                Files.createDirectories(partial.getParent());
                partials.put(partial, file);
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(partial))) {
                    fit.write(file, out);
                }
            }
            for (Map.Entry<Path, Path> partial : partials.entrySet()) {
                Files.move(partial.getKey(), partial.getValue(), StandardCopyOption.ATOMIC_MOVE);
            }
        } finally {
            for (Path partial : partials.keySet()) {
                Files.deleteIfExists(partial);
            }
        }
    }
}

package io.melisma.cli;

import io.melisma.stages.FileSettings;
import io.melisma.arguments.FileOptions;
import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.files.ReadOptions;
import io.melisma.init.DataKind;
import io.melisma.init.InputSummary;
import io.melisma.init.SettingsTemplate;
import io.melisma.init.TuneCheck;
import io.melisma.terminal.Progress;
import io.melisma.terminal.Shell;
import io.melisma.terminal.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(name = "init", description = "Write a settings file for your own files, and print the next commands.")
final class InitCommand implements Callable<Integer> {
    @ParentCommand
    private Main main;

    @Spec
    private CommandSpec spec;

    @Parameters(index = "0", paramLabel = "KIND", description = "lyrics, sentences or music.")
    private DataKind kind;

    @Parameters(index = "1..*", arity = "1..*", paramLabel = "PATH", description = "Files or folders.")
    private List<Path> paths;

    @Mixin(name = "files")
    private FileOptions files;

    @Option(names = "--name", paramLabel = "NAME", description = "The pipeline's name (default: from the first path).")
    private Optional<String> name = Optional.empty();

    @Option(
            names = "--vocabulary",
            paramLabel = "FILE",
            description = "For music: the NMT vocabulary or MidiTok tokenizer that token files were made with.")
    private Optional<Path> vocabulary = Optional.empty();

    @Override
    public Integer call() throws IOException {
        Terminal terminal = main.terminal();
        Path file = main.file();
        checkUsage(file);
        List<String> flags = givenFlags();
        InputSummary summary = summarizeBothSplits(flags);
        summary.notices().forEach(terminal::notice);
        SettingsTemplate template = new SettingsTemplate(file, name.orElseGet(this::nameFromPath), paths, summary);
        Optional<Path> existing =
                kind == DataKind.MUSIC ? TuneCheck.vocabulary(summary, paths, vocabulary, terminal) : Optional.empty();
        String text = switch (kind) {
            case LYRICS -> template.lyrics();
            case SENTENCES -> template.sentences();
            case MUSIC -> existing.map(template::tokens).orElseGet(template::midi);
        };
        Files.createDirectories(Objects.requireNonNull(file.toAbsolutePath().getParent()));
        Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        terminal.result(
                "Wrote %s, with the pipeline %s for %s. Next:\n".formatted(file, template.name(), summary.describe()));
        printNext(template.name(), flags, existing.isEmpty());
        return ExitCode.OK;
    }

    private void checkUsage(Path file) {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            throw new Failure(
                    "file_exists", "%s exists, and is left as it is. Name a new file with -c FILE.".formatted(file));
        }
        if (name.isPresent() && !name.get().matches("[A-Za-z0-9][A-Za-z0-9_-]{0,63}")) {
            throw new UsageFailure("--name '%s' cannot name a pipeline. Use up to 64 letters, digits, '_' and '-'."
                    .formatted(name.get()));
        }
        if (vocabulary.isPresent() && kind != DataKind.MUSIC) {
            throw new UsageFailure("--vocabulary applies only to music. Leave it out, and name yours in the settings.");
        }
        for (Path path :
                Stream.concat(paths.stream(), files.options(FileSettings.DEFAULTS).target().stream()).toList()) {
            if (path.toString().equals("-")
                    || (Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path))) {
                throw new UsageFailure("%s can be read only once, and the next commands need it too. Save it to a file."
                        .formatted(path));
            }
        }
    }

    private List<String> givenFlags() {
        List<String> words = new ArrayList<>();
        for (OptionSpec option :
                Objects.requireNonNull(spec.mixins().get("files")).options()) {
            option.originalStringValues().forEach(value -> words.addAll(Shell.option(option.longestName(), value)));
        }
        return words;
    }

    /** Adds the flags without which few records would leave a split empty, and with it the vocabulary. */
    private InputSummary summarizeBothSplits(List<String> flags) {
        ReadOptions options = files.options(FileSettings.DEFAULTS);
        InputSummary summary = summary(options);
        if (flags.contains("--split") || summary.hasOwnSplits()) {
            return summary;
        }
        Optional<Integer> lines = flags.contains("--document-lines") ? Optional.empty() : summary.betterDocumentLines();
        if (lines.isPresent()) {
            InputSummary finer = summary(new ReadOptions(
                    options.column(),
                    options.idColumn(),
                    options.target(),
                    lines.get(),
                    options.missing(),
                    options.encoding()));
            if (finer.ids() > summary.ids()) {
                flags.addAll(List.of("--document-lines", lines.get().toString()));
                summary = finer;
            }
        }
        if (!summary.fillsBothSplits()) {
            String split = summary.ids() > 1 ? "ordered" : "train";
            flags.addAll(List.of("--split", split));
            main.terminal()
                    .notice(
                            "With so few records, a split by hash would leave one side empty. The commands say --split %s."
                                    .formatted(split));
        }
        return summary;
    }

    private InputSummary summary(ReadOptions options) {
        try (Progress progress = Progress.open(main.terminal(), "Reading")) {
            return kind.summarize(paths, options, progress::step);
        }
    }

    private String nameFromPath() {
        String stem = Objects.toString(paths.get(0).toAbsolutePath().normalize().getFileName(), "")
                .replaceFirst("(?s)\\..*", "")
                .replaceAll("[ _-]+", "-")
                .replaceAll("^-|-$", "")
                .toLowerCase(Locale.ROOT);
        return stem.matches("[a-z][a-z0-9-]{0,39}") ? stem : kind.toString();
    }

    private void printNext(String pipeline, List<String> flags, boolean fit) {
        Terminal terminal = main.terminal();
        String melisma = "  " + Shell.launcher(terminal.environment());
        String config = main.file().equals(Path.of("melisma.yaml"))
                ? ""
                : " " + Shell.join(List.of("-c", Shell.path(main.file())));
        String data = pipeline + " "
                + Shell.join(Stream.concat(paths.stream().map(Shell::path), flags.stream())
                        .toList());
        if (fit) {
            terminal.result(melisma + " vocab fit " + data + config);
        }
        terminal.result(melisma + " dev" + config + " &");
        terminal.result(melisma + " produce " + data + " --sync" + config);
        terminal.result(melisma + " consume " + pipeline + " --limit 1" + config);
        terminal.result("\n`dev` runs a local broker and the pipeline until you stop it, as with `kill %1`.");
        terminal.result("To see the rows first, without a broker, write `preview` for `produce` and leave out --sync.");
    }
}

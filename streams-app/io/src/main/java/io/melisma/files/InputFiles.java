package io.melisma.files;

import io.melisma.error.Failure;
import io.melisma.error.UsageFailure;
import io.melisma.records.InputType;
import io.melisma.records.LyricsInput;
import io.melisma.records.SentenceInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** Streams users' files as records. Paths and options are checked before the first record is given out. */
public final class InputFiles {
    private record Chosen(InputFile file, Format format) {}

    private InputFiles() {}

    /**
     * Reads files and folders in the order given; {@code -} is standard input.
     *
     * @throws Failure if a file cannot be read, or there is no record at all
     */
    public static void read(InputType<?> type, List<Path> paths, ReadOptions options, InputSink sink) {
        checkUsage(type, paths, options);
        ReadContext load = new ReadContext(type, options, sink);
        if (options.target().isPresent()) {
            ParallelText.read(paths.get(0), options.target().get(), load);
        } else {
            readEach(paths, load);
        }
        if (load.isEmpty()) {
            String names = paths.stream().limit(5).map(Path::toString).collect(Collectors.joining(", "));
            throw new Failure("no_input", "%s: there is no record to read. Check the paths.".formatted(names));
        }
    }

    private static void readEach(List<Path> paths, ReadContext load) {
        List<Chosen> files = paths.stream()
                .flatMap(path -> FileWalk.list(path, Format.of(load.type()), load).stream())
                .map(file -> new Chosen(file, Format.choose(file, load)))
                .toList();
        Map<String, Path> named = new HashMap<>();
        files.stream()
                .map(Chosen::file)
                .filter(file -> !file.path()
                        .equals(Objects.requireNonNullElse(named.putIfAbsent(file.name(), file.path()), file.path())))
                .findFirst()
                .ifPresent(file -> load.notice(
                        "Several files are called %s, so their rows' sources cannot be told apart. To keep them apart, give the folder that holds them all."
                                .formatted(file.name())));
        if (load.options().namesColumns()
                && only(Format.CSV, files).isEmpty()
                && only(Format.XLSX, files).isEmpty()) {
            throw new UsageFailure("--column and --id-column apply to tables, and none was given. Leave them out.");
        }
        if (load.type() == SentenceInput.TYPE) {
            load.documentEnds().find(only(Format.JSON, files), load);
        }
        for (Chosen chosen : files) {
            try {
                chosen.format().reading().read(chosen.file(), load);
            } catch (IOException e) {
                throw InputFile.unreadable(chosen.file().toString(), e);
            }
        }
    }

    private static List<InputFile> only(Format format, List<Chosen> files) {
        return files.stream()
                .filter(chosen -> chosen.format().equals(format))
                .map(Chosen::file)
                .toList();
    }

    private static void checkUsage(InputType<?> type, List<Path> paths, ReadOptions options) {
        boolean parallel = options.target().isPresent();
        if (paths.isEmpty()) {
            throw new UsageFailure("Name a file or a folder to read, or - for standard input.");
        }
        if (type != LyricsInput.TYPE && (options.namesColumns() || options.missing() != MissingCells.EMPTY)) {
            throw new UsageFailure(
                    "--column, --id-column and the choice of missing cells apply only to lyrics. Leave them out.");
        }
        if (parallel && type != SentenceInput.TYPE) {
            throw new UsageFailure("--target applies only to sentences. Leave it out.");
        }
        if (parallel && paths.size() > 1) {
            throw new UsageFailure(
                    "--target pairs with one file or folder, but %d were given. Load each pair by itself, or use two folders."
                            .formatted(paths.size()));
        }
        int targetReads =
                options.target().filter(InputFile.STANDARD_INPUT::equals).isPresent() ? 1 : 0;
        if (Collections.frequency(paths, InputFile.STANDARD_INPUT) + targetReads > 1) {
            throw new UsageFailure("Standard input can be read only once. Give - once.");
        }
    }
}

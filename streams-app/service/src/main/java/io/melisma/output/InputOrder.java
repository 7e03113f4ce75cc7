package io.melisma.output;

import io.melisma.error.UsageFailure;
import io.melisma.input.Word;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.terminal.Terminal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts annotations back into the order of the files that their sentences came from, which batches and partitions lose.
 * Of several predictions for one place in a file, it keeps the latest. It holds all that it keeps in memory, as text.
 */
public final class InputOrder {
    private final Optional<String> wanted;
    private final Map<Key, Prediction> predictions = new HashMap<>();
    private final Map<Integer, Prediction> latestOfPartition = new HashMap<>();
    private final Set<String> files = new TreeSet<>();
    private long replaced;

    /** A prediction that names no place in a file is told from others by its offset, and follows those that do. */
    private record Key(Optional<String> file, long line, String id, int index, long offset) {
        static final Comparator<Key> ORDER = Comparator.comparing((Key key) -> key.file.isEmpty())
                .thenComparing(key -> key.file.orElse(""))
                .thenComparingLong(Key::line)
                .thenComparing(Key::id)
                .thenComparingInt(Key::index)
                .thenComparingLong(Key::offset);
    }

    /** A translated window has several sentences. */
    private record Prediction(long offset, boolean lacksHeads, List<String> sentences) {}

    /** With a file's name, it keeps only that file's sentences. */
    public InputOrder(Optional<String> file) {
        this.wanted = file;
    }

    /** Each partition's annotations must come in their order. */
    public void add(StampedAnnotation stamped) {
        Optional<FilePlace> place = FilePlace.of(stamped);
        Optional<String> file = place.map(FilePlace::file);
        file.ifPresent(files::add);
        if (wanted.isPresent()
                && file.filter(name -> isNamed(name, wanted.get())).isEmpty()) {
            return;
        }
        Origin origin = stamped.origin();
        Prediction prediction = latestOfPartition.get(origin.partition());
        if (prediction == null || prediction.offset() != origin.offset()) {
            List<Word> words = stamped.annotation().words();
            prediction = new Prediction(
                    origin.offset(),
                    words != null && words.stream().anyMatch(InputOrder::lacksHead),
                    new ArrayList<>());
            Key key = new Key(
                    file,
                    place.map(FilePlace::line).orElse(0L),
                    origin.id(),
                    stamped.annotation().index(),
                    place.isPresent() ? 0 : origin.offset());
            replaced += predictions.put(key, prediction) == null ? 0 : 1;
            latestOfPartition.put(origin.partition(), prediction);
        }
        prediction.sentences().add(AnnotationFormats.conllu(stamped));
    }

    /** Each sentence as CoNLL-U. */
    public Stream<String> sentences() {
        return predictions.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Key.ORDER))
                .flatMap(entry -> entry.getValue().sentences().stream());
    }

    /** What someone who scores the sentences must know. */
    public List<String> notices() {
        List<String> notices = new ArrayList<>();
        String names =
                files.stream().limit(5).collect(Collectors.joining(", ")) + (files.size() > 5 ? " and more" : "");
        if (wanted.isPresent() && predictions.isEmpty()) {
            throw new UsageFailure("No annotation comes from %s. %s"
                    .formatted(
                            wanted.get(),
                            files.isEmpty() ? "None names a file as its source." : "They come from " + names + "."));
        }
        if (wanted.isEmpty() && files.size() > 1) {
            notices.add("The sentences come from %s. --source FILE gives those of one file.".formatted(names));
        }
        if (replaced > 0) {
            notices.add(
                    "Left out %s for which there is a later one.".formatted(Terminal.count(replaced, "prediction")));
        }
        long headless =
                predictions.values().stream().filter(Prediction::lacksHeads).count();
        if (headless > 0) {
            notices.add("HEAD is _ in %s. The CoNLL 2018 scorer needs a tree even to score tags: send `head` too."
                    .formatted(Terminal.count(headless, "sentence")));
        }
        return notices;
    }

    /** A source has a file's own name, or its path within the folder that was loaded. */
    private static boolean isNamed(String file, String name) {
        return file.equals(name) || file.endsWith("/" + name) || name.endsWith("/" + file);
    }

    private static boolean lacksHead(Word word) {
        Integer head = word.head();
        return head == null || head < 0;
    }
}

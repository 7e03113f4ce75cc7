package io.melisma.output;

import io.melisma.error.UsageFailure;
import io.melisma.input.Word;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.terminal.Terminal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts annotations back into the order of the files that their sentences came from, which batches and partitions lose.
 * Of several predictions for one sentence, it keeps the latest. It holds all that it keeps in memory, as text.
 */
public final class InputOrder {
    private final Optional<String> wanted;
    private final Function<StampedAnnotation, String> writer;
    private final Map<Object, Prediction> predictions = new HashMap<>();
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
    private record Prediction(Key key, String name, long offset, boolean lacksHeads, List<String> sentences) {}

    /** With a file's name, it keeps only that file's sentences. */
    public InputOrder(Optional<String> file, Function<StampedAnnotation, String> writer) {
        this.writer = writer;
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
            Key key = new Key(
                    file,
                    place.map(FilePlace::line).orElse(0L),
                    origin.id(),
                    stamped.annotation().index(),
                    place.isPresent() ? 0 : origin.offset());
            Optional<String> sentenceId = place.flatMap(FilePlace::sentenceId);
            String name = file.orElse("") + "#" + sentenceId.orElse(key.id() + "-" + key.index());
            prediction = new Prediction(
                    key,
                    name,
                    origin.offset(),
                    words != null && words.stream().anyMatch(InputOrder::lacksHead),
                    new ArrayList<>());
            // A sentence with a sent_id is still the same after an edit has moved it to another line.
            Object sentence = sentenceId.isPresent() && words != null
                    ? List.of(name, words.stream().map(Word::form).toList())
                    : key;
            replaced += predictions.put(sentence, prediction) == null ? 0 : 1;
            latestOfPartition.put(origin.partition(), prediction);
        }
        prediction.sentences().add(writer.apply(stamped));
    }

    public Stream<String> sentences() {
        return predictions.values().stream()
                .sorted(Comparator.comparing(Prediction::key, Key.ORDER))
                .flatMap(prediction -> prediction.sentences().stream());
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
        Set<String> seen = new HashSet<>();
        predictions.values().stream()
                .filter(each -> each.key().file().isPresent() && !seen.add(each.name()))
                .findFirst()
                .ifPresent(twice -> notices.add(
                        "The sentence %s is there more than once. If its file was edited, earlier predictions are among these. To be rid of them, predict into a new decode pipeline."
                                .formatted(twice.name())));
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

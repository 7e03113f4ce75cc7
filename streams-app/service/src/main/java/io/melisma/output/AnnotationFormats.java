package io.melisma.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.pipeline.Annotation;
import io.melisma.pipeline.Origin;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.terminal.Terminal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ways in which {@code consume} writes an annotation. Each gives text to which one line end is added. */
public final class AnnotationFormats {
    private static final String BLANK = "_";
    private static final String NO_SPACE = "SpaceAfter=No";
    private static final Pattern BREAK = Pattern.compile("[\\t\\r\\n]");
    private static final Pattern SPACE = Pattern.compile("(?U)\\s");

    private AnnotationFormats() {}

    /** For people: the sentence under its origin, and its words in aligned columns. */
    public static String text(StampedAnnotation stamped) {
        Origin origin = stamped.origin();
        Annotation annotation = stamped.annotation();
        StringBuilder text = new StringBuilder("%s at %d: %s"
                .formatted(
                        Terminal.oneLine(Objects.requireNonNullElse(origin.source(), origin.id())),
                        annotation.index(),
                        oneLine(annotation.text())));
        List<List<String>> rows = rows(annotation);
        int[] widths = new int[10];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            // The features come last, since they are by far the widest.
            for (int column : new int[] {0, 1, 2, 3, 4, 6, 7, 9, 5}) {
                String cell = row.get(column);
                line.append("  ").append(cell).append(" ".repeat(widths[column] - cell.length()));
            }
            text.append('\n').append(line.toString().stripTrailing());
        }
        return text.toString();
    }

    public static String conllu(StampedAnnotation stamped) {
        Origin origin = stamped.origin();
        Annotation annotation = stamped.annotation();
        String id = FilePlace.of(stamped)
                .flatMap(FilePlace::sentenceId)
                .filter(own -> annotation.words() != null)
                .orElseGet(() -> SPACE.matcher(origin.id()).replaceAll(BLANK) + "-" + annotation.index());
        StringBuilder text = new StringBuilder("# sent_id = " + oneLine(id) + "\n");
        String source = origin.source();
        if (source != null) {
            text.append("# source = ").append(oneLine(source)).append('\n');
        }
        text.append("# text = ").append(oneLine(annotation.text())).append('\n');
        rows(annotation).forEach(row -> text.append(String.join("\t", row)).append('\n'));
        return text.toString();
    }

    /** For programs: the fields of {@code Annotation}. */
    public static String json(StampedAnnotation stamped) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("pipeline", stamped.stamp().pipeline())
                .put("fingerprint", stamped.stamp().fingerprint())
                .put("generation", stamped.stamp().generation())
                .put("id", stamped.origin().id())
                .put("source", stamped.origin().source())
                .put("partition", stamped.origin().partition())
                .put("offset", stamped.origin().offset())
                .put("epoch", stamped.epoch())
                .put("index", stamped.annotation().index())
                .put("text", stamped.annotation().text());
        List<Word> words = stamped.annotation().words();
        if (words == null) {
            return json.putNull("words").putNull("ranges").toString();
        }
        ArrayNode list = json.putArray("words");
        for (Word word : words) {
            list.addObject()
                    .put("form", word.form())
                    .put("space_after", word.spaceAfter())
                    .put("lemma", word.lemma())
                    .put("upos", word.upos())
                    .put("xpos", word.xpos())
                    .put("feats", word.feats())
                    .put("head", word.head())
                    .put("deprel", word.deprel())
                    .put("ne", word.ne());
        }
        return json.put("ranges", Multiword.format(stamped.annotation().multiwords()))
                .toString();
    }

    /** The ten columns of CoNLL-U. */
    private static List<List<String>> rows(Annotation annotation) {
        List<List<String>> rows = new ArrayList<>();
        List<Word> words = Objects.requireNonNullElse(annotation.words(), List.of());
        Map<Integer, Multiword> starts =
                annotation.multiwords().stream().collect(Collectors.toMap(Multiword::first, token -> token));
        for (int number = 1, covered = 0; number <= words.size(); number++) {
            Multiword token = starts.get(number);
            if (token != null) {
                covered = token.last();
                List<String> row = new ArrayList<>(List.of(token.range(), token.form()));
                row.addAll(Collections.nCopies(7, BLANK));
                row.add(words.get(covered - 1).spaceAfter() ? BLANK : NO_SPACE);
                rows.add(row);
            }
            Word word = words.get(number - 1);
            Integer head = word.head();
            // Spaces belong to tokens, so the words of a range say nothing of them.
            List<String> misc = new ArrayList<>(word.spaceAfter() || number <= covered ? List.of() : List.of(NO_SPACE));
            Stream.ofNullable(word.ne()).filter(tag -> !tag.isEmpty()).forEach(tag -> misc.add("name=" + tag));
            rows.add(List.of(
                    Integer.toString(number),
                    cell(word.form()),
                    cell(word.lemma()),
                    cell(word.upos()),
                    cell(word.xpos()),
                    cell(word.feats()),
                    head == null || head < 0 ? BLANK : head.toString(),
                    cell(word.deprel()),
                    BLANK,
                    cell(String.join("|", misc))));
        }
        return rows;
    }

    private static String cell(@Nullable String value) {
        return value == null || value.isEmpty() ? BLANK : oneLine(value);
    }

    private static String oneLine(String text) {
        return BREAK.matcher(text).replaceAll(" ");
    }
}

package io.melisma.files;

import io.melisma.input.Word;
import io.melisma.random.Hashes;
import io.melisma.records.SentenceInput;
import io.melisma.records.Tags;
import io.melisma.text.Whitespace;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a treebank. A document is the largest unit that the file has marked so far: a document, a paragraph, or else a
 * single sentence, so that every treebank spreads over partitions and splits. It holds one document at a time, and for a corpus the ids so far.
 */
final class Conllu {
    /** Comments, and then a first token line. */
    static final Pattern START = Pattern.compile("\\s*+(#.*+\\R++)*+1(-[0-9]+)?(\\t[^\\t\\r\\n]*+){9}(\\R|$)");

    private static final Pattern COMMENT =
            Pattern.compile("#\\s*(newdoc|newpar|sent_id|text)(?:\\s+id)?\\s*(?:=(.*))?", Pattern.DOTALL);
    private static final int LONGEST_ID = 250;
    private static final String OUTSIDE = "O";

    private final InputFile file;
    private final ReadContext load;
    private final List<Entry> document = new ArrayList<>();
    private final Map<String, Integer> copies = new HashMap<>();
    private Unit unit = Unit.SENTENCE;
    private boolean hasEntities;
    private @Nullable String documentId;
    private int part;
    private ConlluSentence sentence;
    private @Nullable String sentenceId;
    private @Nullable String text;
    private long firstLine;

    private enum Unit {
        SENTENCE,
        PARAGRAPH,
        DOCUMENT
    }

    private record Entry(
            String text,
            List<Word> words,
            @Nullable String ranges,
            @Nullable String id,
            String source) {}

    private Conllu(InputFile file, ReadContext load) {
        this.file = file;
        this.load = load;
        this.sentence = new ConlluSentence(file);
    }

    static void read(InputFile file, ReadContext load) throws IOException {
        Conllu reader = new Conllu(file, load);
        if (file.canBeReadTwice()) {
            try (BufferedReader lines = file.text()) {
                reader.hasEntities = lines.lines().anyMatch(Conllu::namesEntity);
            }
        }
        try (BufferedReader lines = file.text()) {
            long number = 0;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                reader.add(line, ++number);
            }
        }
        reader.endSentence();
        reader.endDocument();
    }

    private static boolean namesEntity(String line) {
        return line.contains(ConlluSentence.ENTITY)
                && !line.startsWith("#")
                && ConlluSentence.attribute(line.substring(line.lastIndexOf('\t') + 1), ConlluSentence.ENTITY) != null;
    }

    private void add(String line, long number) {
        if (TextDocuments.isBlank(line)) {
            endSentence();
            return;
        }
        if (firstLine == 0) {
            firstLine = number;
        }
        if (line.startsWith("#")) {
            comment(line, number);
        } else {
            hasEntities = hasEntities || namesEntity(line);
            sentence.add(line, number, hasEntities ? OUTSIDE : null);
        }
    }

    private void comment(String line, long number) {
        if (!sentence.isEmpty()) {
            throw ConlluSentence.malformed(file, number, "a comment follows a word, so a blank line is missing");
        }
        Matcher comment = COMMENT.matcher(line);
        if (!comment.matches()) {
            return;
        }
        String value = TextDocuments.isBlank(comment.group(2)) ? null : Whitespace.strip(comment.group(2));
        switch (comment.group(1)) {
            case "text" -> text = value;
            case "sent_id" -> sentenceId = id(value, number);
            case "newdoc" -> start(Unit.DOCUMENT, id(value, number));
            default -> {
                if (unit != Unit.DOCUMENT) {
                    start(Unit.PARAGRAPH, null);
                }
            }
        }
    }

    private @Nullable String id(@Nullable String value, long number) {
        if (value != null && value.length() > LONGEST_ID) {
            throw ConlluSentence.malformed(
                    file, number, "the id has %d characters, but may have %d".formatted(value.length(), LONGEST_ID));
        }
        return value;
    }

    private void start(Unit newUnit, @Nullable String id) {
        endDocument();
        unit = newUnit;
        documentId = id;
        part = 0;
    }

    private void endSentence() {
        if (!sentence.isEmpty()) {
            List<Word> words = sentence.finish();
            if (document.size() == load.options().documentLines()) {
                load.notice(
                        "A document of over %d sentences is cut into parts of that length. --document-lines changes this."
                                .formatted(document.size()));
                endDocument();
            }
            String source = file.name() + ":" + firstLine + (sentenceId == null ? "" : "#" + sentenceId);
            document.add(
                    new Entry(text != null ? text : sentence.text(), words, sentence.ranges(), sentenceId, source));
            if (unit == Unit.SENTENCE) {
                endDocument();
            }
        }
        sentence = new ConlluSentence(file);
        sentenceId = null;
        text = null;
        firstLine = 0;
    }

    /** A corpus keeps one document under an id, but a scorer wants each "Thank you." of a treebank back. */
    private String contentId() {
        String hash = Hashes.contentId(document.stream().map(Entry::text).collect(Collectors.joining("\n")));
        if (!load.options().corpus()) {
            return hash;
        }
        String name = document.get(0).id();
        String id = SentenceInput.copyId(hash, name != null ? name : Hashes.contentId(file.name()));
        int copy = copies.merge(id, 1, Integer::sum);
        return copy == 1 ? id : id + "~" + copy;
    }

    private void endDocument() {
        if (document.isEmpty()) {
            return;
        }
        part++;
        String id = documentId == null ? contentId() : documentId + (part == 1 ? "" : "#" + part);
        for (int index = 0; index < document.size(); index++) {
            Entry entry = document.get(index);
            boolean last = index == document.size() - 1;
            load.record(new SentenceInput(
                    id, index, entry.text(), null, last, entry.words(), entry.ranges(), Tags.from(entry.source())));
        }
        document.clear();
    }
}

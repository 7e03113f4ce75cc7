package io.melisma.kinds.sentences;

import io.melisma.pipeline.Batch;
import io.melisma.pipeline.RowView;
import io.melisma.pipeline.RowView.Column;
import io.melisma.pipeline.RowView.Line;
import io.melisma.pipeline.RowView.Role;
import io.melisma.pipeline.RowView.Token;
import io.melisma.tensor.Tensor;
import io.melisma.text.Spelled;
import io.melisma.vocab.Vocabulary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One side of one row, by the columns of its alignment: 0 is the start, 1 to n are the words, and n + 1 is the end. */
final class LineView {
    /** Text without spaces has few words, each of very many subwords. */
    private static final int MOST_SUBWORDS = 4 * RowView.LONGEST_LINE;

    private final Language language;
    private final List<String> forms;
    private final Map<String, List<String>> labels;
    private final int[] wordIds;
    private final NavigableMap<Integer, int[]> subwords = new TreeMap<>();
    private final int words;
    private final @Nullable Integer vectors;

    /** The forms and each layer of labels have an entry for every word, or none at all. */
    LineView(Language language, Batch batch, int row, List<String> forms, Map<String, List<String>> labels) {
        Side side = language.side();
        this.language = language;
        this.forms = forms;
        this.labels = labels;
        this.wordIds = RowText.ids(batch, side.words, side.wordsLength, row);
        this.vectors = RowText.vectors(batch, side, row).orElse(null);
        int[] ids = RowText.ids(batch, side.subwords, side.subwordsLength, row);
        if (ids.length > 0) {
            subwords.putAll(RowText.byColumn(ids, batch.tensor(side.alignment), row));
        }
        Tensor lengths = batch.tensors().get(side.wordsLength);
        SubwordTable table = language.subwords();
        if (lengths != null) {
            this.words = Math.max(0, lengths.get(row) - 2 * language.wordMargin());
        } else if (table != null && !subwords.isEmpty()) {
            this.words = subwords.lastKey() - (table.specials().end().isEmpty() ? 0 : 1);
        } else {
            this.words = 0;
        }
    }

    /** Empty for the target of a row that has none. */
    Optional<Line> line() {
        int shown = shownWords();
        List<Column> columns = new ArrayList<>();
        for (int column = 0; column <= (shown < words ? shown : words + 1); column++) {
            boolean isWord = column >= 1 && column <= words;
            if (isWord || subwords.containsKey(column) || wordId(column).isPresent()) {
                List<Token> parts = subwords(column, isWord);
                columns.add(new Column(word(column, isWord, parts), parts, isWord ? labels(column - 1) : Map.of()));
            }
        }
        boolean absent = language.side() == Side.TARGET && columns.isEmpty() && (vectors == null || vectors == 0);
        return absent
                ? Optional.empty()
                : Optional.of(new Line(language.side().field, columns, words - shown, vectors));
    }

    private int shownWords() {
        int shown = 0;
        for (int spelled = 0; shown < Math.min(words, RowView.LONGEST_LINE) && spelled < MOST_SUBWORDS; ) {
            int[] ids = subwords.get(++shown);
            spelled += ids == null ? 0 : Math.min(ids.length, RowView.LONGEST_LINE);
        }
        return shown;
    }

    private Optional<Integer> wordId(int column) {
        int at = column - 1 + language.wordMargin();
        return at >= 0 && at < wordIds.length ? Optional.of(wordIds[at]) : Optional.empty();
    }

    private Token word(int column, boolean isWord, List<Token> parts) {
        Vocabulary list = language.wordIds();
        Integer id = wordId(column).orElse(null);
        if (list != null && id != null) {
            boolean joins = language.joined() && list.separatorId().orElse(-1) == id;
            Role role = id == list.specials().unknown() ? Role.UNKNOWN : Role.TEXT;
            return new Token(list.token(id), List.of(id), !isWord ? Role.SPECIAL : (joins ? Role.JOIN : role));
        }
        SubwordTable table = language.subwords();
        int[] ids = subwords.get(column);
        if (!isWord) {
            return new Token("", List.of(), Role.SPECIAL);
        } else if (!forms.isEmpty()) {
            return new Token(forms.get(column - 1), List.of(), Role.TEXT);
        } else if (table == null) {
            return new Token("vector", List.of(), Role.OPAQUE);
        } else if (ids == null) {
            return new Token("", List.of(), Role.TEXT);
        }
        Role role = parts.get(0).role() == Role.JOIN ? Role.JOIN : Role.TEXT;
        return new Token(table.tokenizer().decode(ids).strip(), List.of(), role);
    }

    private List<Token> subwords(int column, boolean isWord) {
        SubwordTable table = language.subwords();
        int[] ids = subwords.get(column);
        if (table == null || ids == null) {
            return List.of();
        }
        int[] shown = Arrays.copyOf(ids, Math.min(ids.length, RowView.LONGEST_LINE));
        return Spelled.of(shown, table.tokenizer()::decode).stream()
                .map(part -> new Token(
                        RowText.bare(part), part.ids(), isWord ? role(part.ids().get(0), ids, table) : Role.SPECIAL))
                .toList();
    }

    private static Role role(int id, int[] word, SubwordTable table) {
        if (word.length == table.separator().ids().size() && table.separator().isAt(word, 0, word.length)) {
            return Role.JOIN;
        }
        return id == table.specials().unknown() ? Role.UNKNOWN : Role.TEXT;
    }

    private Map<String, String> labels(int word) {
        Map<String, String> own = new LinkedHashMap<>();
        if (!forms.isEmpty() && language.wordIds() != null) {
            own.put("form", forms.get(word));
        }
        labels.forEach((layer, names) -> own.put(layer, names.get(word)));
        return own;
    }
}

package io.melisma.kinds.sentences;

import io.melisma.pipeline.Batch;
import io.melisma.tensor.Tensor;
import io.melisma.text.SubwordTokenizer;
import io.melisma.vocab.Vocabulary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Shows a row with a line for each table. A space divides words, and a dot divides the subwords of one word. */
final class RowText {
    private static final String PARTIAL_CHARACTER = "\uFFFD";
    private static final int LONGEST_CHARACTER = 4;

    private RowText() {}

    static String show(List<Language> languages, Batch batch, int row) {
        List<String> lines = new ArrayList<>();
        for (Language language : languages) {
            Side side = language.side();
            Vocabulary list = language.wordIds();
            int[] words = ids(batch, side.words, side.wordsLength, row);
            if (list != null && words.length > 0) {
                String text = Arrays.stream(words).mapToObj(list::token).collect(Collectors.joining(" "));
                lines.add("%s words:    %s".formatted(side.field, text));
            }
            Tensor vectors = batch.tensors().get(side.vectors);
            if (vectors != null) {
                String length = batch.tensors().containsKey(side.vectorsLength) ? side.vectorsLength : side.wordsLength;
                lines.add("%s vectors:  %d x %d"
                        .formatted(side.field, batch.tensor(length).get(row), vectors.size(2)));
            }
            SubwordTable table = language.subwords();
            int[] subwords = ids(batch, side.subwords, side.subwordsLength, row);
            if (table != null && subwords.length > 0) {
                int[] columns = columns(batch.tensor(side.alignment), row);
                lines.add("%s subwords: %s".formatted(side.field, spell(table.tokenizer(), subwords, columns)));
            }
        }
        return String.join("\n", lines);
    }

    private static int[] ids(Batch batch, String name, String lengthName, int row) {
        return batch.tensors().containsKey(name)
                ? Arrays.copyOf(
                        batch.tensor(name).row(row), batch.tensor(lengthName).get(row))
                : new int[0];
    }

    private static int[] columns(Tensor alignment, int row) {
        int[] values = alignment.row(row);
        if (alignment.shape().length == 2) {
            return values;
        }
        int[] columns = new int[alignment.size(1)];
        for (int i = 0; i < values.length; i++) {
            if (values[i] != 0) {
                columns[i / alignment.size(2)] = i % alignment.size(2);
            }
        }
        return columns;
    }

    private static String spell(SubwordTokenizer tokenizer, int[] ids, int[] columns) {
        StringBuilder text = new StringBuilder();
        int from = 0;
        while (from < ids.length) {
            int to = from + 1;
            String piece = tokenizer.decode(Arrays.copyOfRange(ids, from, to));
            // A byte-level subword can hold part of a character; it is shown with the ones that complete it.
            while (piece.endsWith(PARTIAL_CHARACTER)
                    && to < Math.min(ids.length, from + LONGEST_CHARACTER)
                    && columns[to] == columns[from]) {
                piece = tokenizer.decode(Arrays.copyOfRange(ids, from, ++to));
            }
            if (from > 0) {
                text.append(columns[from] == columns[from - 1] ? '·' : ' ');
            }
            text.append(piece.strip().replaceFirst("^##(?=[^#])", ""));
            from = to;
        }
        return text.toString();
    }
}

package io.melisma.kinds.decode;

import io.melisma.input.PredictionInput;
import io.melisma.input.Word;
import io.melisma.text.Whitespace;
import io.melisma.text.WordSplit;
import io.melisma.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Finds the words of a prediction, and which of them touch the next. It serves one thread. */
final class Forms {
    private final Words splitter;

    Forms(WordSplit split) {
        this.splitter = new Words(split);
    }

    List<Word> of(PredictionInput prediction) {
        String text = Objects.requireNonNullElse(prediction.src(), "");
        List<String> forms = prediction.forms();
        return forms == null ? split(text) : place(forms, text);
    }

    private List<Word> split(String text) {
        int count = splitter.split(text).count();
        List<Word> words = new ArrayList<>(count);
        for (int word = 0; word < count; word++) {
            words.add(Word.plain(splitter.form(word), word == count - 1 || splitter.hasGap(word + 1)));
        }
        return words;
    }

    /** From the first form that the text does not spell, as in a contraction, a space follows every word. */
    private static List<Word> place(List<String> forms, String text) {
        List<Word> words = new ArrayList<>(forms.size());
        int at = 0;
        for (String form : forms) {
            while (at < text.length() && Whitespace.is(text.charAt(at)) && !text.startsWith(form, at)) {
                at++;
            }
            at = text.startsWith(form, at) ? at + form.length() : text.length();
            words.add(Word.plain(form, at == text.length() || Whitespace.is(text.charAt(at))));
        }
        return words;
    }
}

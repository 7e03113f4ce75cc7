package io.melisma.kinds.decode;

import io.melisma.input.Effort;
import io.melisma.input.Multiword;
import io.melisma.input.Word;
import io.melisma.records.PredictionInput;
import io.melisma.text.Whitespace;
import io.melisma.text.WordSplit;
import io.melisma.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntConsumer;

/** Finds the words of a prediction, and which of them touch the next. It serves one thread. */
final class Forms {
    private static final int STEPS_PER_WORD = 12;
    private static final int CHARS_PER_STEP = 64;

    private final Words splitter;

    Forms(WordSplit split) {
        this.splitter = new Words(split);
    }

    List<Word> of(PredictionInput prediction, List<Multiword> multiwords, Effort effort, IntConsumer wordCheck) {
        String text = Objects.requireNonNullElse(prediction.src(), "");
        List<String> forms = prediction.forms();
        int count = forms == null ? splitter.split(text).count() : forms.size();
        wordCheck.accept(count);
        effort.spend((long) count * STEPS_PER_WORD, "label so many words");
        return forms == null ? split(count) : spread(place(tokens(forms, multiwords), text, effort), forms, multiwords);
    }

    /** The text of a prediction that has none, with a space between any two tokens. */
    static String text(List<Word> words, List<Multiword> multiwords) {
        return String.join(" ", tokens(words.stream().map(Word::form).toList(), multiwords));
    }

    /** The forms, with each multiword token in place of its words. */
    private static List<String> tokens(List<String> forms, List<Multiword> multiwords) {
        List<String> tokens = new ArrayList<>();
        int word = 0;
        for (Multiword token : multiwords) {
            tokens.addAll(forms.subList(word, token.first() - 1));
            tokens.add(token.form());
            word = token.last();
        }
        tokens.addAll(forms.subList(word, forms.size()));
        return tokens;
    }

    /** The way back. What follows a multiword token follows its last word. */
    private static List<Word> spread(List<Word> tokens, List<String> forms, List<Multiword> multiwords) {
        List<Word> words = new ArrayList<>(forms.size());
        int next = 0;
        for (Word token : tokens) {
            if (next < multiwords.size() && multiwords.get(next).first() == words.size() + 1) {
                List<String> parts =
                        forms.subList(words.size(), multiwords.get(next++).last());
                boolean apart = !String.join("", parts).equals(token.form());
                for (int i = 0; i < parts.size(); i++) {
                    words.add(Word.plain(parts.get(i), i == parts.size() - 1 ? token.spaceAfter() : apart));
                }
            } else {
                words.add(token);
            }
        }
        return words;
    }

    private List<Word> split(int count) {
        List<Word> words = new ArrayList<>(count);
        for (int word = 0; word < count; word++) {
            words.add(Word.plain(splitter.form(word), word == count - 1 || splitter.hasGap(word + 1)));
        }
        return words;
    }

    /** From the first form that the text does not spell, as in a contraction without a range, a space follows every word. */
    private static List<Word> place(List<String> forms, String text, Effort effort) {
        List<Word> words = new ArrayList<>(forms.size());
        int at = 0;
        for (String form : forms) {
            while (at < text.length() && Whitespace.is(text.charAt(at)) && !text.startsWith(form, at)) {
                // Only a form that starts with whitespace can match for long, and then fail.
                effort.spend(
                        Whitespace.is(form.charAt(0)) ? form.length() / CHARS_PER_STEP : 0, "find its forms in `src`");
                at++;
            }
            at = text.startsWith(form, at) ? at + form.length() : text.length();
            words.add(Word.plain(form, at == text.length() || Whitespace.is(text.charAt(at))));
        }
        return words;
    }
}

package io.melisma.kinds.sentences;

import io.melisma.error.Failure;
import io.melisma.input.SentenceInput;
import io.melisma.input.Split;
import io.melisma.pipeline.Fit;
import io.melisma.text.Words;
import io.melisma.vocab.WordCounts;
import io.melisma.vocab.WordList;
import io.melisma.vocab.WordSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Builds the word lists from training records. A list that both sides use counts the words of both. */
final class WordListFit implements Fit<SentenceInput> {
    private final SentenceSettings settings;
    private final Words source;
    private final Words target;
    private final Map<WordSettings, WordCounts<Place>> counts = new HashMap<>();

    WordListFit(SentenceSettings settings) {
        this.settings = settings;
        this.source = new Words(settings.wordSplit());
        this.target = new Words(settings.wordSplit());
    }

    @Override
    public List<Path> files() {
        return settings.wordFiles();
    }

    @Override
    public void add(SentenceInput input, Split split, Place place) {
        source.read(Side.SOURCE.text(input), input.words());
        target.split(Side.TARGET.text(input));
        boolean dropped = settings.docify().isPresent()
                && SentenceStage.Content.of(input, source.count() > 0, target.count() > 0)
                        != SentenceStage.Content.WHOLE;
        if (split == Split.TRAIN && !dropped) {
            settings.source().words().ifPresent(list -> count(list, source, place, 0));
            settings.target().words().ifPresent(list -> count(list, target, place, source.count()));
        }
    }

    @Override
    public void write(Path file, OutputStream out) throws IOException {
        WordSettings list = settings.wordLists().get(files().indexOf(file));
        WordCounts.Selection selection = select(list);
        if (selection.words().isEmpty()) {
            throw new Failure(
                    "nothing_to_fit",
                    selection.distinct() == 0
                            ? "the training records have no words for %s. Check the input; a target's list needs parallel text."
                                    .formatted(file)
                            : "no word for %s occurs %d times. Lower min_frequency."
                                    .formatted(file, list.minFrequency()));
        }
        WordList.write(selection.words(), out);
    }

    @Override
    public List<String> summary() {
        return summary(files());
    }

    @Override
    public List<String> summary(List<Path> written) {
        return settings.wordLists().stream()
                .filter(list -> written.contains(list.file()))
                .map(this::summary)
                .toList();
    }

    private String summary(WordSettings list) {
        WordCounts.Selection selection = select(list);
        return String.format(
                Locale.ROOT,
                "%s: %,d of %,d distinct words, which cover %.1f%% of the %,d words in the training records",
                list.file().getFileName(),
                selection.words().size(),
                selection.distinct(),
                100.0 * selection.covered() / Math.max(1, selection.occurrences()),
                selection.occurrences());
    }

    private void count(WordSettings list, Words words, Place place, int firstPosition) {
        WordCounts<Place> tally = counts(list);
        for (int word = 0; word < words.count(); word++) {
            tally.add(words.form(word), place, firstPosition + word);
        }
    }

    private WordCounts.Selection select(WordSettings list) {
        return counts(list).select(list.minFrequency(), list.maxSize());
    }

    private WordCounts<Place> counts(WordSettings list) {
        return counts.computeIfAbsent(list, key -> new WordCounts<>());
    }
}

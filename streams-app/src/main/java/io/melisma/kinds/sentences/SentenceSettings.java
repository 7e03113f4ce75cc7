package io.melisma.kinds.sentences;

import io.melisma.settings.Section;
import io.melisma.text.WordSplit;
import io.melisma.vocab.WordSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A sentences pipeline's own settings. The target language has the source's tables unless it names its own. */
record SentenceSettings(
        WordSplit wordSplit, Optional<DocifySettings> docify, LabelSettings labels, Tables source, Tables target) {
    static SentenceSettings read(Section pipeline) {
        pipeline.allow("word_split", "docify", "subwords", "words", "target", "labels", "forms");
        Tables source = Tables.read(pipeline, new Tables(Optional.empty(), Optional.empty()));
        if (source.subwords().isEmpty() && source.words().isEmpty()) {
            throw pipeline.missing(
                    "subwords",
                    "Sentences need ids: add `subwords: {tokenizer: NAME}`, "
                            + "`words: {type: random, vocab_file: FILE}`, or both.");
        }
        Section targetSection = pipeline.section("target").allow("subwords", "words");
        Tables target = Tables.read(targetSection, source);
        if (source.words().map(WordSettings::file).equals(target.words().map(WordSettings::file))
                && !source.words().equals(target.words())) {
            throw targetSection.error(
                    "words", "names the source's word list with other options. Remove it, or name another file.");
        }
        Optional<DocifySettings> docify = DocifySettings.read(pipeline);
        return new SentenceSettings(
                pipeline.choice("word_split", WordSplit.class).orElse(WordSplit.NLTK),
                docify,
                LabelSettings.read(pipeline, docify.isPresent()),
                source,
                target);
    }

    Tables tables(Side side) {
        return side == Side.SOURCE ? source : target;
    }

    List<WordSettings> wordLists() {
        return Stream.of(source, target)
                .flatMap(tables -> tables.words().stream())
                .distinct()
                .toList();
    }

    List<Path> wordFiles() {
        return wordLists().stream().map(WordSettings::file).toList();
    }

    /** Where one language gets its ids from. */
    record Tables(Optional<SubwordSettings> subwords, Optional<WordSettings> words) {
        static Tables read(Section section, Tables inherited) {
            return new Tables(
                    section.has("subwords")
                            ? Optional.of(SubwordSettings.read(section.section("subwords"), inherited.subwords()))
                            : inherited.subwords(),
                    section.has("words")
                            ? Optional.of(WordSettings.read(section.section("words")))
                            : inherited.words());
        }
    }
}

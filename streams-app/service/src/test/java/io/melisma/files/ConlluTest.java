package io.melisma.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.melisma.error.Failure;
import io.melisma.input.Word;
import io.melisma.records.Input;
import io.melisma.records.SentenceInput;
import io.melisma.testing.Cases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConlluTest {
    private static final Path SAMPLE = Cases.ROOT.resolve("examples/treebank.conllu");

    @TempDir
    Path folder;

    @Test
    void rangesAndEmptyNodesGiveNoWordsButDecideTheGaps() throws IOException {
        SentenceInput sentence = sentence("""
                1-2 Don't _ _ _ _ _ _ _ _
                1 Do do AUX _ _ 0 root _ _
                2 n't not PART _ Polarity=Neg 1 advmod _ _
                2.1 go go VERB _ _ _ _ 1:conj _
                3-4 del _ _ _ _ _ _ _ SpaceAfter=No
                3 de de ADP _ _ 1 obl _ _
                4 el el DET _ _ 3 det _ _
                5 ! ! PUNCT . _ 1 punct _ _
                """);
        assertThat(sentence.src()).isEqualTo("Don't del!");
        assertThat(Word.text(sentence.words())).isEqualTo("Don't de el!");
        assertThat(sentence.words())
                .hasSize(5)
                .element(1)
                .isEqualTo(new Word("n't", true, "not", "PART", null, "Polarity=Neg", 1, "advmod", null));
    }

    @Test
    void copiesOfASentenceInACorpusHaveIdsOfTheirOwnButTheSplitOfTheirText() throws IOException {
        Path file = write(alone("a") + alone("a") + "# sent_id = s\n" + alone("a"));
        List<Input> copies = Loaded.of(SentenceInput.TYPE, ReadOptions.DEFAULTS.forCorpus(), file).records;

        assertThat(copies).map(Input::id).hasSize(3).doesNotHaveDuplicates();
        assertThat(copies)
                .map(Input::splitId)
                .containsOnly(read(alone("a")).records.get(0).id());
    }

    @Test
    void anUnderscoreIsNoLabelButMayBeTheEmptyBundleOrItsOwnLemma() throws IOException {
        assertThat(sentence("1 a _ _ _ _ _ _ _ _\n2 _ _ SYM _ _ 0 root _ _").words())
                .containsExactly(Word.plain("a", true), new Word("_", true, "_", "SYM", null, "_", 0, "root", null));
    }

    @Test
    void inAFileWithEntitiesEveryOtherWordIsOutside() throws IOException {
        List<Input> records = read(alone("a") + "1 Oslo _ _ _ _ _ _ _ SpaceAfter=No|name=B-LOC\n").records;
        assertThat(records)
                .map(input -> ((SentenceInput) input).words().get(0).ne())
                .containsExactly("O", "B-LOC");
    }

    @Test
    void aDocumentIsTheLargestUnitThatTheFileHasMarked() throws IOException {
        Loaded loaded = read(alone("a") + alone("b") + "# newpar\n" + alone("c") + alone("d") + "# newdoc id = tale\n"
                + "# sent_id = s5\n" + alone("e") + "# newpar\n" + alone("f") + "# newdoc\n" + alone("g"));
        assertThat(loaded.sentences()).containsExactly("0a.", "0b.", "0c", "1d.", "0e", "1f.", "0g.");
        assertThat(loaded.records.stream().map(Input::id).distinct()).hasSize(5).contains("tale");
        assertThat(loaded.sources()).startsWith("t.conllu:1", "t.conllu:3").contains("t.conllu:10#s5");
    }

    @Test
    void aLongDocumentIsCutIntoPartsWithIdsOfTheirOwn() throws IOException {
        ReadOptions options =
                new ReadOptions(Optional.empty(), Optional.empty(), Optional.empty(), 2, MissingCells.EMPTY);
        Loaded loaded = Loaded.of(
                SentenceInput.TYPE, options, write("# newdoc id = d\n" + alone("a") + alone("b") + alone("c")));
        assertThat(loaded.records).map(Input::id).containsExactly("d", "d", "d#2");
        assertThat(loaded.notices).hasSize(1);
    }

    @Test
    void aTreebankIsKnownByItsContentWhateverItsNameAndLineEnds() throws IOException {
        Path renamed = Files.writeString(
                folder.resolve("dev.bank"), "\uFEFF" + Files.readString(SAMPLE).replace("\n", "\r\n"));
        assertThat(Loaded.of(SentenceInput.TYPE, renamed).records)
                .map(input -> ((SentenceInput) input).words())
                .isEqualTo(Loaded.of(SentenceInput.TYPE, SAMPLE).records.stream()
                        .map(input -> ((SentenceInput) input).words())
                        .toList());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2 b _ _ _ _ _ _ _|a word needs 10 columns
            3 b _ _ _ _ _ _ _ _|expected word 2
            1 b _ _ _ _ _ _ _ _|a blank line is missing
            '# text = b'|a blank line is missing
            2 b _ _ _ _ 3 _ _ _|HEAD is 3
            2 b _ _ _ _ -1 _ _ _|HEAD must be
            2 b  _ _ _ _ _ _ _|LEMMA is empty
            2-3 b _ _ _ _ _ _ _ _|the range ends at word 3
            2-2 b _ _ _ _ _ _ _ _|two words or more
            2 b _ _ _ _ _ _ _ name=|the tag after name= is empty
            """)
    void aFaultNamesItsFileAndLine(String line, String problem) {
        assertThatThrownBy(() -> read("1 a _ _ _ _ _ _ _ _\n" + line + "\n"))
                .isInstanceOf(Failure.class)
                .hasMessageContainingAll("t.conllu:2: ", problem);
    }

    private static String alone(String form) {
        return "1 %s _ _ _ _ _ _ _ _\n\n".formatted(form);
    }

    private SentenceInput sentence(String text) throws IOException {
        return (SentenceInput) read(text).records.get(0);
    }

    private Loaded read(String text) throws IOException {
        return Loaded.of(SentenceInput.TYPE, write(text));
    }

    private Path write(String text) throws IOException {
        return Files.write(
                folder.resolve("t.conllu"),
                text.lines()
                        .map(line -> line.startsWith("#") ? line : line.replace(' ', '\t'))
                        .toList());
    }
}

package io.melisma.kinds.sentences;

import io.melisma.error.Failure;
import io.melisma.error.Rejection;
import io.melisma.error.UsageFailure;
import io.melisma.text.Docifier;
import io.melisma.text.SubwordTokenizers;
import io.melisma.text.WordEncoder;
import io.melisma.vocab.WordList;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the tables of both sides; one that they share is loaded once. */
final class TableLoader {
    private static final Logger LOG = LoggerFactory.getLogger(TableLoader.class);
    private static final int MOST_WARNINGS = 10;

    private final SentenceSettings settings;
    private final SubwordTokenizers tokenizers;
    private final Map<SubwordTokenizers.Source, WordEncoder> encoders = new HashMap<>();
    private final Map<Path, WordList> lists = new HashMap<>();

    TableLoader(SentenceSettings settings, SubwordTokenizers tokenizers) {
        this.settings = settings;
        this.tokenizers = tokenizers;
    }

    Language load(Side side) {
        SentenceSettings.Tables tables = settings.tables(side);
        WordList words = tables.words()
                .map(list -> lists.computeIfAbsent(list.file(), this::read))
                .orElse(null);
        SubwordTable subwords = tables.subwords()
                .map(table -> new SubwordTable(encoders.computeIfAbsent(table.source(), source -> open(table)), table))
                .orElse(null);
        return new Language(side, subwords, words, settings.docify().isPresent());
    }

    /** Frees what was opened before a later table failed. */
    void abandon() {
        encoders.values().forEach(encoder -> encoder.tokenizer().close());
    }

    private WordEncoder open(SubwordSettings table) {
        try {
            return new WordEncoder(tokenizers.open(table.source()), table.cachedWords());
        } catch (UsageFailure e) {
            throw table.section().error(e.kind(), "tokenizer", String.valueOf(e.getMessage()));
        } catch (Failure e) {
            throw new Failure(e.kind(), table.section().where("tokenizer") + ": " + e.getMessage(), e);
        } catch (Rejection e) {
            throw table.section().error("bad_tokenizer", "tokenizer", String.valueOf(e.getMessage()));
        }
    }

    private WordList read(Path file) {
        WordList list = WordList.read(file);
        List<io.melisma.vocab.Warning> warnings = list.warnings(file);
        warnings.stream()
                .limit(MOST_WARNINGS)
                .forEach(
                        warning -> LOG.warn("{}:{}: {} ({})", file, warning.line(), warning.message(), warning.kind()));
        if (warnings.size() > MOST_WARNINGS) {
            LOG.warn("{}: {} more lines like these", file, warnings.size() - MOST_WARNINGS);
        }
        return settings.docify().isPresent() ? list.including(Docifier.SEPARATOR) : list;
    }
}

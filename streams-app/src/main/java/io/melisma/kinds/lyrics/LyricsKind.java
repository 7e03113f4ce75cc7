package io.melisma.kinds.lyrics;

import io.melisma.input.InputType;
import io.melisma.input.LyricsInput;
import io.melisma.pipeline.Fit;
import io.melisma.pipeline.Kind;
import io.melisma.pipeline.Pipeline;
import io.melisma.settings.Section;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings of a lyrics pipeline. Only {@code width} may still be missing, since a fit is what tells its value. */
public final class LyricsKind implements Kind<LyricsInput> {
    private static final int LONGEST_ROW = 1 << 24;

    private final Section section;
    private final TokenizerSettings tokenizer;
    private final boolean padded;
    private final Optional<Cut> cut;

    public LyricsKind(Section section) {
        this.section = section.allow("tokenizer", "window", "padded", "width");
        tokenizer = new TokenizerSettings(section.section("tokenizer"));
        padded = section.bool("padded").orElse(false);
        int window = window(section, padded);
        cut = padded
                ? section.integer("width", 1, LONGEST_ROW).map(Cut.Prefixes::new)
                : Optional.of(new Cut.Windows(window));
    }

    private static int window(Section section, boolean padded) {
        Optional<String> negative = section.string("window").filter(text -> text.matches("\\s*-[1-9].*"));
        if (negative.isPresent()) {
            throw section.error(
                    "bad_window",
                    "window",
                    "is %s, but it counts the ids before each target. Use 1 or more.".formatted(negative.get()));
        }
        int window = section.integer("window", 0, LONGEST_ROW).orElse(0);
        if (padded && window > 0) {
            throw section.error(
                    "conflicting_layout",
                    "window",
                    "is %d, and `padded` is true. Rows are either windows or padded prefixes: remove one."
                            .formatted(window));
        }
        if (!padded && window == 0) {
            throw section.error(
                    "no_layout",
                    "window",
                    "lyrics need a window above 0, such as `window: 10`, or else `padded: true` and a `width`.");
        }
        if (!padded && section.has("width")) {
            throw section.error(
                    "conflicting_layout",
                    "width",
                    "applies only with `padded: true`; these rows are windows of %d. Remove it.".formatted(window));
        }
        return window;
    }

    @Override
    public String name() {
        return "lyrics";
    }

    @Override
    public InputType inputType() {
        return InputType.LYRICS;
    }

    @Override
    public Class<LyricsInput> inputClass() {
        return LyricsInput.class;
    }

    @Override
    public List<Path> missingFiles() {
        return tokenizer.file().filter(Files::notExists).stream().toList();
    }

    @Override
    public Pipeline<LyricsInput> load(Options options) {
        Cut rows = cut.orElseThrow(() -> section.missing(
                "width", "Padded rows need a width that holds the longest song; `melisma vocab fit` prints it."));
        return new LyricsPipeline(tokenizer.load(), rows, options.tensors());
    }

    /** Ids hashed to a given size need no vocabulary, but padded rows still need the longest song to be measured. */
    @Override
    public Fit<LyricsInput> fit() {
        if (tokenizer.file().isEmpty() && !padded) {
            throw tokenizer.nothingToFit();
        }
        return new LyricsFit(tokenizer, padded);
    }
}

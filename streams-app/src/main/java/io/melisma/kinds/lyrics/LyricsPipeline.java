package io.melisma.kinds.lyrics;

import io.melisma.input.LyricsInput;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Codec;
import io.melisma.pipeline.Fingerprint;
import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Pipeline;
import io.melisma.pipeline.Stage;
import io.melisma.pipeline.TensorForm;
import io.melisma.tensor.DType;
import io.melisma.tensor.PackedInts;
import io.melisma.text.KerasRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns each song into one piece, or into a counted drop if it has no rows. */
final class LyricsPipeline implements Pipeline<LyricsInput> {
    private final SongTokenizer tokenizer;
    private final Cut cut;
    private final LyricsLayout layout;

    LyricsPipeline(SongTokenizer tokenizer, Cut cut, TensorForm form) {
        this.tokenizer = tokenizer;
        this.cut = cut;
        this.layout = new LyricsLayout(cut, DType.narrowest(0, tokenizer.highestId()), tokenizer.size(), form);
    }

    @Override
    public Stage<LyricsInput> newStage() {
        SongEncoder encoder = tokenizer.newEncoder();
        return (song, arrival, context) -> {
            int length = encoder.encode(song.text());
            int rows = cut.rows(length);
            context.tokens(encoder.tokens(), encoder.unknown());
            if (rows == 0) {
                context.dropped("short_song");
                return List.of();
            }
            return List.of(arrival.piece(rows, PackedInts.pack(layout.idType(), encoder.ids(), length)));
        };
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public void describe(Fingerprint fingerprint) {
        KerasRules rules = tokenizer.rules();
        fingerprint
                .add(cut.key(), cut.width())
                .add("mode", rules.mode().label())
                .add("lower", String.valueOf(rules.lower()))
                .add("newlines", rules.newlines().label());
        if (rules.mode() == KerasRules.Mode.WORDS) {
            fingerprint.add("filters", rules.filterSet()).add("split", rules.split());
        }
        if (layout.form() == TensorForm.EXPANDED) {
            fingerprint.add("tensors", "expanded");
        }
        tokenizer.describeIds(fingerprint);
    }

    @Override
    public Map<String, Object> manifest() {
        Map<String, Object> manifest = new LinkedHashMap<>();
        manifest.put("vocab_size", tokenizer.size());
        manifest.put("pad_id", 0);
        tokenizer.addTo(manifest);
        manifest.put("mode", tokenizer.rules().mode().label());
        manifest.put(cut.key(), cut.width());
        return manifest;
    }

    @Override
    public Map<String, Codec> codecs() {
        return Map.of(LyricsLayout.X, tokenizer);
    }

    @Override
    public String show(Batch batch, int row) {
        return tokenizer.show(LyricsLayout.context(batch, row)) + " -> "
                + tokenizer.show(new int[] {LyricsLayout.target(batch, row)});
    }
}

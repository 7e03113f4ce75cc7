package io.melisma.kinds.music;

import io.melisma.input.TuneInput;
import io.melisma.music.ColumnShift;
import io.melisma.music.MusicVocabulary;
import io.melisma.music.Transposer;
import io.melisma.music.Transposition;
import io.melisma.music.Windows;
import io.melisma.pipeline.Batch;
import io.melisma.pipeline.Codec;
import io.melisma.pipeline.Fingerprint;
import io.melisma.pipeline.Kind;
import io.melisma.pipeline.Layout;
import io.melisma.pipeline.Pipeline;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A music pipeline with its vocabulary. It touches no device before {@link #prepare}. */
final class MusicPipeline implements Pipeline<TuneInput> {
    private static final Logger LOG = LoggerFactory.getLogger(MusicPipeline.class);
    private static final int SHOWN_ROWS = 6;
    private static final int SHOWN_TOKENS = 24;

    private final MusicVocabulary vocabulary;
    private final MusicSettings settings;
    private final long seed;
    private final ColumnShift columnShift;
    private final Transposition transposition;
    private final Windows windows;
    private final MusicLayout layout;
    private final NameCodec codec;
    private final Function<Transposition, Transposer> opener;
    private volatile @Nullable Transposer transposer;

    MusicPipeline(
            MusicVocabulary vocabulary,
            MusicSettings settings,
            Kind.Options options,
            Function<Transposition, Transposer> opener) {
        this.vocabulary = vocabulary;
        this.settings = settings;
        this.seed = options.seed();
        this.columnShift = new ColumnShift(vocabulary.encoding(), settings.firstFeature());
        this.transposition = new Transposition(vocabulary, columnShift);
        this.windows = new Windows(settings.inputLength() + 1);
        this.layout = new MusicLayout(vocabulary, windows, options.tensors(), this::transposer);
        this.codec = new NameCodec(vocabulary);
        this.opener = opener;
    }

    @Override
    public synchronized void prepare() {
        if (transposer == null) {
            transposer = opener.apply(transposition);
            device().ifPresent(device ->
                    LOG.info("Transposing {} on {}", vocabulary.encoding().label(), device));
        }
    }

    private Transposer transposer() {
        Transposer open = transposer;
        if (open == null) {
            throw new IllegalStateException("batches can be made only between prepare() and close()");
        }
        return open;
    }

    @Override
    public Optional<String> device() {
        return settings.transpose()
                .flatMap(on -> Optional.ofNullable(transposer))
                .map(Transposer::device);
    }

    @Override
    public TuneStage newStage() {
        return new TuneStage(vocabulary, columnShift, windows, transposition, settings.transpose(), seed);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public void describe(Fingerprint fingerprint) {
        fingerprint
                .add("encoding", vocabulary.encoding().label())
                .add("first_feature", columnShift.firstFeature())
                .add("input_length", settings.inputLength());
        List<String> columns = vocabulary.encoding().columns();
        for (int column = 0; column < columns.size(); column++) {
            fingerprint.addAll(columns.get(column), vocabulary.names(column));
        }
    }

    @Override
    public Map<String, Object> manifest() {
        Map<String, Object> manifest = new LinkedHashMap<>();
        manifest.put("encoding", vocabulary.encoding().label());
        manifest.put("columns", vocabulary.encoding().columns());
        manifest.put("vocab_sizes", Arrays.stream(vocabulary.sizes()).boxed().toList());
        manifest.put("sos_id", vocabulary.startId());
        manifest.put("eos_id", vocabulary.endId());
        manifest.put("first_feature", columnShift.firstFeature());
        manifest.put("input_length", settings.inputLength());
        return manifest;
    }

    @Override
    public Map<String, Codec> codecs() {
        return Map.of(MusicLayout.TOKENS, codec);
    }

    @Override
    public String show(Batch batch, int row) {
        int length = batch.tensor(MusicLayout.LENGTH).get(row);
        boolean flat = vocabulary.encoding().isFlat();
        int shown = Math.min(length, flat ? SHOWN_TOKENS : SHOWN_ROWS);
        int[] ids = Arrays.copyOf(batch.tensor(MusicLayout.TOKENS).row(row), shown * vocabulary.width());
        return "shift %+d, %d steps\n%s%s"
                .formatted(
                        batch.tensor(MusicLayout.SHIFT).get(row),
                        length,
                        String.join(flat ? " " : "\n", codec.steps(ids)),
                        shown < length ? " ..." : "");
    }

    @Override
    public synchronized void close() {
        Transposer open = transposer;
        transposer = null;
        if (open != null) {
            open.close();
        }
    }
}

package io.melisma.stages;

import io.melisma.batch.BatchSettings;
import io.melisma.pipeline.TensorForm;
import io.melisma.settings.Section;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The settings of a pipeline that every kind has, and that do not concern Kafka. */
public record CommonSettings(
        long seed,
        ValidationShare validation,
        TensorForm tensors,
        BatchSettings batch,
        Duration flushAfter,
        Limits limits,
        Optional<CorpusSettings> corpus) {
    public static final List<String> KEYS =
            List.of("validation", "tensors", "batch", "flush_after", "limits", "corpus", "epoch_rows");

    public static CommonSettings read(Section section, long seed) {
        return new CommonSettings(
                seed,
                new ValidationShare(section.share("validation").orElse(new BigDecimal("0.2"))),
                section.choice("tensors", TensorForm.class).orElse(TensorForm.COMPACT),
                BatchSettings.read(section.section("batch")),
                section.duration("flush_after").orElse(Duration.ofSeconds(10)),
                Limits.read(section.section("limits")),
                CorpusSettings.read(section));
    }
}

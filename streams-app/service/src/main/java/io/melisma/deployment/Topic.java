package io.melisma.deployment;

import io.melisma.pipeline.BatchKind;
import io.melisma.pipeline.Kind;
import io.melisma.records.Split;
import java.util.List;
import java.util.Locale;

/** The topics that a pipeline may have. */
public enum Topic {
    INPUT,
    TRAIN,
    VALIDATION,
    OUTPUT,
    ERRORS,
    STATUS,
    /** What readers ask of a corpus. */
    REQUESTS;

    public static Topic of(Split split) {
        return switch (split) {
            case TRAIN -> TRAIN;
            case VALIDATION -> VALIDATION;
        };
    }

    /** Those that a pipeline of this kind can have. */
    static List<Topic> of(Kind<?> kind) {
        return kind instanceof BatchKind
                ? List.of(INPUT, TRAIN, VALIDATION, ERRORS, STATUS, REQUESTS)
                : List.of(INPUT, OUTPUT, ERRORS, STATUS);
    }

    /** Whether it holds what the pipeline makes. */
    public boolean isOutput() {
        return this == TRAIN || this == VALIDATION || this == OUTPUT;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

package io.melisma.config;

import io.melisma.input.Split;
import java.util.Locale;

/** The topics that a pipeline has. */
public enum Topic {
    INPUT,
    TRAIN,
    VALIDATION,
    ERRORS,
    STATUS;

    public static Topic of(Split split) {
        return switch (split) {
            case TRAIN -> TRAIN;
            case VALIDATION -> VALIDATION;
        };
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}

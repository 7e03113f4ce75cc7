package io.melisma.stages;

import java.util.Locale;

/** The stages, in the order in which a record meets them. Each is a node of the topology and a tag of its metrics. */
public enum StageName {
    DECODE,
    FILTER,
    TOKENIZE,
    DOCIFY,
    CORPUS,
    FEED,
    SAMPLE,
    BATCH,
    TRANSPOSE,
    ANNOTATE,
    SERIALIZE;

    private final String label = name().toLowerCase(Locale.ROOT);

    public String label() {
        return label;
    }
}

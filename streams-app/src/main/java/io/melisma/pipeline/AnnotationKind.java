package io.melisma.pipeline;

import io.melisma.input.Input;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A kind that answers each record at once, with annotations. It has no pool and no splits. */
public non-sealed interface AnnotationKind<I extends Input> extends Kind<I> {
    /** Reads the vocabularies. */
    Loaded<I> load();

    /** One instance serves every stream thread. */
    interface Loaded<I extends Input> {
        /** A function for one partition, and so for one thread at a time. A bad record raises a {@code Rejection}. */
        Function<I, List<Annotation>> newStage();

        /** As {@link Pipeline#describe}. */
        void describe(Fingerprint fingerprint);

        /** As {@link Pipeline#manifest}. */
        Map<String, Object> manifest();
    }
}

package io.melisma.partition;

import io.melisma.pipeline.StampedAnnotation;

/** An {@link Output} that serves any {@link Job}, since it also takes annotations. */
public interface JobOutput extends Output {
    void send(StampedAnnotation annotation);
}

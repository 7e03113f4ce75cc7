package io.melisma.cli;

import io.melisma.pipeline.StampedBatch;

/** A way in which {@code consume} writes batches. */
interface BatchFormat {
    void write(StampedBatch batch);
}

package io.melisma.stages;

import io.melisma.pipeline.Example;
import org.jspecify.annotations.Nullable;

/** An example with the epoch whose rows are wanted, or with the dataset of a corpus that it goes into. */
record EpochExample(Example example, int epoch, @Nullable String dataset) {}

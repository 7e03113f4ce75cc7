package io.melisma.stages;

import io.melisma.records.Input;
import io.melisma.records.Split;

/** How records from files are given their split. */
public enum SplitRule {
    /** The record's own, or else by a hash of its id. */
    HASH,
    /** The last items are validation. */
    ORDERED,
    TRAIN,
    VALIDATION;

    /** The record with its split set, unless that is left to the pipeline. */
    public Input apply(Input input, int item, int items, ValidationShare share) {
        return switch (this) {
            case HASH -> input;
            case ORDERED -> with(input, item < share.trainingCount(items) ? Split.TRAIN : Split.VALIDATION);
            case TRAIN -> with(input, Split.TRAIN);
            case VALIDATION -> with(input, Split.VALIDATION);
        };
    }

    private static Input with(Input input, Split split) {
        return input.withTags(input.tags().withSplit(split));
    }
}

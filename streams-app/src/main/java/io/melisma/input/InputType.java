package io.melisma.input;

/** Which record a pipeline reads. */
public enum InputType {
    LYRICS,
    SENTENCE,
    TUNE,
    PREDICTION
}

package io.melisma.input;

/** One decoded input record. */
public sealed interface Input permits LyricsInput, PredictionInput, SentenceInput, TuneInput {
    /** What its rows name as their origin. It also decides the split and the draws. */
    String id();

    Tags tags();

    Input withTags(Tags tags);
}

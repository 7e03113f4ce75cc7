package io.melisma.status;

/**
 * Written by {@code reset}. Until a pipeline is first reset, its generation is the id of its status topic.
 *
 * @param complete false while a reset is under way, or if it was interrupted
 */
public record Generation(int version, String generation, boolean complete) {
    public static final String KEY = "generation";
}

package io.melisma.status;

import org.jspecify.annotations.Nullable;

/**
 * Asks a partition to send all that it has pooled, and to answer on the status topic.
 *
 * @param documents whether open documents are closed first
 * @param epoch the epoch that the sender has now sent whole, if it says so
 */
public record FlushRequest(
        String id, boolean documents, @Nullable Integer epoch) {}

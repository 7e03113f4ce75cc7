package io.melisma.partition;

/**
 * Evidence that a quiet document really is quiet, in epoch milliseconds.
 *
 * @param watchedSince from when the cluster has answered without a break, so that producers could send
 * @param asOf every record that was in the partition at this time has been processed
 */
public record CaughtUp(long watchedSince, long asOf) {}

package io.melisma.stages;

/**
 * Evidence of how far a partition has been processed, in epoch milliseconds.
 *
 * @param watchedSince from when the cluster has answered without a break, so that producers could send
 * @param asOf every record that was in the partition at this time has been processed; 0 before any such time is known
 * @param latest how far the partition could be read at the last look, or offset 0 if its commits had got so far
 * @param committed the partition's committed offset at that look
 */
public record CaughtUp(long watchedSince, long asOf, End latest, long committed) {
    public CaughtUp(long watchedSince, long asOf, End latest) {
        this(watchedSince, asOf, latest, 0);
    }

    /** A longer silence is an outage of the cluster or of this process, during which anything may have been sent or held up. */
    public static final long OUTAGE_MS = 5_000;

    /** The offset that the partition's next record was to get at some time. */
    public record End(long time, long offset) {}

    /**
     * Whether no backlog is waiting. Commits show that of a quiet partition, whatever its last offsets hold. A busy one
     * is always ahead of its commits, and shows it by the offset that it has reached. An open transaction is no backlog.
     */
    boolean hasNoBacklog(long now, long nextOffset) {
        return now - latest.time() <= OUTAGE_MS && nextOffset >= latest.offset();
    }
}

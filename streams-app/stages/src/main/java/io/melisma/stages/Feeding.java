package io.melisma.stages;

import io.melisma.batch.Store;
import java.util.Map;

/** What one partition's corpus and feeds need from outside. */
public interface Feeding {
    Store store();

    /** The feed with these settings, ready to send. Fails, with the reason, if it cannot be made. */
    Feed acquire(String name, Map<String, String> settings);

    void release(Feed feed);

    void send(FeedBatch batch);

    /** Writes to the status topic, in the same transaction as the stores. */
    void publish(String key, Object status);
}

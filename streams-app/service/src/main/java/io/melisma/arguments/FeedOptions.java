package io.melisma.arguments;

import io.melisma.client.StatusTopic;
import io.melisma.client.Topics;
import io.melisma.error.UsageFailure;
import io.melisma.status.CorpusStatus;
import io.melisma.status.FeedRequest;
import java.util.Map;
import java.util.Optional;

/** Checks what names a feed, before it is put in a request. */
public final class FeedOptions {
    private FeedOptions() {}

    public static String name(String flag, Optional<String> given) {
        String name = given.orElse(FeedRequest.DEFAULT_FEED);
        if (!FeedRequest.isName(name)) {
            throw new UsageFailure(
                    "%s '%s' cannot name a feed. Use up to 64 letters, digits, '_' and '-'.".formatted(flag, name));
        }
        return name;
    }

    /** The feed's settings. Fails for a name that no feed has. */
    public static Map<String, String> known(Topics topics, String name) {
        Map<String, CorpusStatus.Feed> feeds = StatusTopic.read(topics).corpus().feeds();
        CorpusStatus.Feed feed = feeds.get(name);
        if (feed == null && !name.equals(FeedRequest.DEFAULT_FEED)) {
            throw new UsageFailure(
                    "Pipeline %s has no feed '%s'. `melisma feed %1$s --list` shows its feeds, and `melisma feed %1$s --name %2$s` makes one."
                            .formatted(topics.pipeline().name(), name));
        }
        return feed == null ? Map.of() : feed.settings();
    }
}

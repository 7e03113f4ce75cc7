package io.melisma.stages;

import io.melisma.status.CorpusEdit;
import io.melisma.status.FeedRequest;
import java.util.Optional;

/** What travels down the stages besides data. A stage first passes on the data that the signal releases. */
public sealed interface Signal {
    /** The current record adds nothing to its document's window, but ends it. */
    record EndWindow() implements Signal {}

    /** Send what is held. Docify keeps the signal back while it has windows left to close, and it then comes again. */
    record Flush(boolean documents, long offset) implements Signal {}

    /** The current record begins its document, so any open window is of an earlier version. */
    record DropWindow() implements Signal {}

    /** A change to the corpus, at this input offset. */
    record Edit(CorpusEdit edit, long offset) implements Signal {}

    record Ask(FeedRequest request) implements Signal {}

    /** Do a bounded step of what the corpus and its feeds have waiting. */
    record Work() implements Signal {}

    /** Do what is due by the clock. */
    record Tick(Optional<CaughtUp> caughtUp) implements Signal {}
}

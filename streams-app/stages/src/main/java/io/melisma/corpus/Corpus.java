package io.melisma.corpus;

import io.melisma.batch.Store;
import io.melisma.batch.StoredFormat;
import io.melisma.error.Rejection;
import io.melisma.pipeline.Example;
import io.melisma.records.Split;
import io.melisma.status.CorpusEdit;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Loads one partition's corpus. A name's records come one after another, and each example that they give replaces the
 * next of its parts. Once the last record has come, any further parts are removed.
 */
public final class Corpus {
    public static final String ADDED = "added";
    public static final String REPLACED = "replaced";
    public static final String UNCHANGED = "unchanged";
    public static final String REMOVED = "removed";
    /** The end of a sync that removed nothing, since another sync of its dataset had begun. */
    public static final String SYNC_DISPLACED = "sync_displaced";

    private static final int MAX_DATASETS = 1000;
    private static final int MAX_PARTS = 50_000;
    private static final Pattern TRACK = Pattern.compile("(.+)#([0-9]{1,4})");

    private final Store store;
    private final Versions versions;
    private final Removals removals;
    private final Consumer<String> outcomes;

    /** How far a name's records have come. */
    @SuppressWarnings("ByteBufferBackingArray") // The buffer owns its whole array.
    private record Progress(int parts, int index, boolean existed, boolean changed) {
        static final Progress NONE = new Progress(0, 0, false, false);

        byte[] encode() {
            return StoredFormat.create(2 * Integer.BYTES + 2)
                    .putInt(parts)
                    .putInt(index)
                    .put((byte) (existed ? 1 : 0))
                    .put((byte) (changed ? 1 : 0))
                    .array();
        }

        static Progress decode(byte[] value) {
            ByteBuffer in = StoredFormat.open(value);
            return new Progress(in.getInt(), in.getInt(), in.get() != 0, in.get() != 0);
        }
    }

    /** {@code outcomes} hears what became of each name. */
    public Corpus(Store store, Versions versions, Consumer<String> outcomes) {
        this.store = store;
        this.versions = versions;
        this.outcomes = outcomes;
        this.removals = new Removals(store, versions, this::remove);
    }

    /** Call it for each record, which it may reject. Returns whether the record is the first of its name. Only a track gives its source. */
    public boolean begin(Name name, int index, @Nullable String source) {
        removals.catchUp(name);
        Progress before = progress(name);
        // An index that starts over shows that an unfinished name is being sent anew.
        boolean first = before == null || (before.index() > 0 && index <= before.index());
        Progress from = before == null ? earlierTracks(name, source) : first ? Progress.NONE : before;
        requireRoom(name, from);
        save(
                name,
                before,
                new Progress(from.parts(), index, from.existed(), from.changed() || (first && before != null)));
        return first;
    }

    /** What is worth counting about an example: that it repeats another, or that another dataset has its id in the other split. */
    public record Added(boolean repeat, boolean inBothSplits) {}

    /** It ignores a name that has not begun, such as a document that was removed while its last window was open. */
    public Added add(Name name, Example example, long tokens) {
        Progress from = progress(name);
        if (from == null) {
            return new Added(false, false);
        }
        boolean first = from.parts() == 0;
        Stored old = versions.live(name, from.parts());
        if (first && old != null) {
            removals.sentAgain(name);
        }
        Versions.Put put = versions.put(name, from.parts(), example, tokens, old);
        save(
                name,
                from,
                new Progress(
                        from.parts() + 1,
                        from.index(),
                        first ? old != null : from.existed(),
                        from.changed() || put.changed()));
        return new Added(put.repeat(), first && isInOtherSplit(name, example.split()));
    }

    /** Call it after a name's last record. If its records gave no example, what the corpus had stays, unless a filter dropped them. */
    public void end(Name name, boolean filtered) {
        Progress progress = progress(name);
        if (progress != null && progress.parts() > 0) {
            boolean shorter = versions.removeFrom(name, progress.parts());
            outcomes.accept(!progress.existed() ? ADDED : progress.changed() || shorter ? REPLACED : UNCHANGED);
        } else if (filtered && versions.removeFrom(name, 0)) {
            outcomes.accept(REMOVED);
        }
        save(name, progress, null);
    }

    public void edit(CorpusEdit edit, long offset) {
        if (edit.action() != CorpusEdit.Action.END_SYNC && edit.source() == null) {
            abandonUnfinished(edit);
        }
        if (!removals.start(edit, offset)) {
            outcomes.accept(SYNC_DISPLACED);
        }
    }

    /** Whether an edit from this offset or before is unfinished. */
    public boolean isEditing(long offset) {
        return removals.isBusy(offset);
    }

    /** Does a bounded part of the unfinished edits. */
    public void step() {
        removals.step();
    }

    /** A later track of the same file joins those before it, even if they did not say that it would follow. */
    private Progress earlierTracks(Name name, @Nullable String source) {
        Matcher track = source == null || source.indexOf('#') < 0 ? null : TRACK.matcher(source);
        if (track == null || !track.matches()) {
            return Progress.NONE;
        }
        int parts = 0;
        String last = null;
        for (Stored stored = versions.live(name, 0); stored != null; stored = versions.live(name, ++parts)) {
            last = StoredFormat.firstOrigin(stored.value()).source();
        }
        Matcher before = TRACK.matcher(Objects.requireNonNullElse(last, ""));
        boolean follows = before.matches()
                && before.group(1).equals(track.group(1))
                && Integer.parseInt(before.group(2)) < Integer.parseInt(track.group(2));
        return follows ? new Progress(parts, 0, true, false) : Progress.NONE;
    }

    /** What comes for these names after the edit starts from their first part. */
    private void abandonUnfinished(CorpusEdit edit) {
        List<byte[]> starts = edit.ids() == null
                ? List.of(new byte[] {Keys.UNFINISHED})
                : edit.ids().stream()
                        .map(id -> Keys.ofId(Keys.UNFINISHED, Split.TRAIN, id))
                        .toList();
        for (byte[] start : starts) {
            for (Store.Entry entry : store.range(start, Keys.past(start), Integer.MAX_VALUE)) {
                Name name = Keys.name(entry.key());
                if (edit.dataset() == null || edit.dataset().equals(name.dataset())) {
                    save(name, Progress.NONE, null);
                }
            }
        }
    }

    private void requireRoom(Name name, Progress progress) {
        Set<String> known = versions.state().datasets.keySet();
        if (known.size() >= MAX_DATASETS && !known.contains(name.dataset())) {
            throw new Rejection(
                    Rejection.Reason.INVALID_FIELD,
                    "a corpus may have %d datasets, and '%s' would be one more. Remove one, or use fewer names."
                            .formatted(MAX_DATASETS, name.dataset()));
        }
        if (progress.parts() >= MAX_PARTS) {
            throw new Rejection(
                    Rejection.Reason.RECORD_TOO_LARGE,
                    "its id has %d examples already, and a feed must hold them all at once. Split the document."
                            .formatted(MAX_PARTS));
        }
    }

    private void remove(Name name) {
        if (versions.removeFrom(name, 0)) {
            outcomes.accept(REMOVED);
            save(name, progress(name), null);
            if (store.get(Keys.of(Keys.SYNCED, name)) != null) {
                store.delete(Keys.of(Keys.SYNCED, name));
            }
        }
    }

    private boolean isInOtherSplit(Name name, Split split) {
        Split other = split == Split.TRAIN ? Split.VALIDATION : Split.TRAIN;
        return versions.state().datasets.entrySet().stream()
                .filter(dataset -> !dataset.getKey().equals(name.dataset())
                        && dataset.getValue().containsKey(other.label()))
                .anyMatch(dataset ->
                        Stored.get(store, Keys.of(Keys.LIVE, other, new Name(name.id(), dataset.getKey()), 0)) != null);
    }

    private @Nullable Progress progress(Name name) {
        byte[] stored = store.get(Keys.of(Keys.UNFINISHED, name));
        return stored == null ? null : Progress.decode(stored);
    }

    private void save(Name name, @Nullable Progress before, @Nullable Progress now) {
        if (now != null) {
            store.put(Keys.of(Keys.UNFINISHED, name), now.encode());
        } else if (before != null) {
            store.delete(Keys.of(Keys.UNFINISHED, name));
        }
        if ((before == null) != (now == null)) {
            versions.state().unfinished += now == null ? -1 : 1;
            versions.changed();
        }
    }
}

package io.melisma.kinds.lyrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.melisma.batch.Pool;
import io.melisma.batch.Store;
import io.melisma.input.LyricsInput;
import io.melisma.input.Split;
import io.melisma.input.Tags;
import io.melisma.partition.Plan;
import io.melisma.partition.Rules;
import io.melisma.pipeline.Batch;
import io.melisma.settings.Section;
import io.melisma.testing.StageDriver;
import io.melisma.testing.TestSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;

/** A lyrics pipeline and its pool, over a store in memory which refuses to have a song written over. */
final class SongPool implements Store {
    final Plan<LyricsInput> plan;
    final StageDriver<LyricsInput> driver;
    final List<Batch> batches = new ArrayList<>();
    final TreeMap<byte[], byte[]> stored = new TreeMap<>(Arrays::compareUnsigned);
    private Pool pool;

    SongPool(Path folder, String yaml) {
        this(folder, yaml, Songs::kind);
    }

    SongPool(Path folder, String yaml, Function<Section, LyricsKind> kinds) {
        Section section = TestSettings.section(folder, yaml);
        plan = Plan.load("songs", kinds.apply(section.sharing(Rules.KEYS)), Rules.read(section, 7));
        driver = new StageDriver<>(plan.pipeline());
        restart();
    }

    /** Forgets all but the store. */
    void restart() {
        pool = new Pool(plan.pipeline().layout(), plan.budget(), plan.shuffle(), this, batches::add);
    }

    SongPool add(String id, String text) {
        return add(new LyricsInput(id, text, new Tags(Split.TRAIN, null, 0)));
    }

    SongPool add(LyricsInput song) {
        driver.accept(song).pieces.forEach(pool::add);
        driver.pieces.clear();
        return this;
    }

    List<Batch> flush() {
        pool.empty();
        return batches;
    }

    int[] encode(String text) {
        return plan.pipeline().codecs().values().iterator().next().encode(text);
    }

    String decode(int... ids) {
        return plan.pipeline().codecs().values().iterator().next().decode(ids);
    }

    @Override
    public byte[] get(byte[] key) {
        return stored.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        byte[] before = stored.put(key, value);
        assertThat(before == null || value.length <= 1 + Integer.BYTES)
                .as("only a count of sent rows is written twice")
                .isTrue();
    }

    @Override
    public void delete(byte[] key) {
        assertThat(stored.remove(key)).isNotNull();
    }

    @Override
    public List<Entry> range(byte[] from, byte[] to, int limit) {
        return stored.subMap(from, true, to, true).entrySet().stream()
                .limit(limit)
                .map(entry -> new Entry(entry.getKey(), entry.getValue()))
                .toList();
    }
}

package io.melisma.testing;

import io.melisma.batch.MemoryStore;
import io.melisma.batch.Store;
import io.melisma.ops.Metrics;
import io.melisma.pipeline.StampedAnnotation;
import io.melisma.pipeline.StampedBatch;
import io.melisma.records.Input;
import io.melisma.records.Split;
import io.melisma.stages.BatchPipeline;
import io.melisma.stages.Feed;
import io.melisma.stages.FeedBatch;
import io.melisma.stages.Feeding;
import io.melisma.stages.Links;
import io.melisma.stages.Observer;
import io.melisma.stages.Output;
import io.melisma.stages.Pipeline;
import io.melisma.stages.StageChain;
import io.melisma.status.CorpusEdit;
import io.melisma.status.FeedAnswer;
import io.melisma.status.FeedRequest;
import io.melisma.status.FlushAnswer;
import io.melisma.status.FlushRequest;
import io.melisma.status.Snapshot;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Runs one partition of a pipeline on stores in memory, with a clock that stands still. */
public final class ChainDriver implements Output {
    private static final long NOW = 1_700_000_000_000L;
    private static final Observer OBSERVER = new Metrics().observer("driven");

    public final MemoryStore pool = new MemoryStore();
    public final MemoryStore documents = new MemoryStore();
    public final MemoryStore corpus = new MemoryStore();
    public final List<StampedBatch> batches;
    public final List<StampedAnnotation> annotations = new ArrayList<>();
    public final List<FlushAnswer> answers;

    /** How often a range of {@link #corpus} has been read. */
    public long corpusRanges;

    private final Pipeline pipeline;
    private StageChain chain;
    private FeedAnswer feedAnswer;
    private long offset;

    public ChainDriver(Pipeline pipeline) {
        this(pipeline, new ArrayList<>(), new ArrayList<>());
    }

    /** Adds to lists that outlive it. */
    public ChainDriver(Pipeline pipeline, List<StampedBatch> batches, List<FlushAnswer> answers) {
        this.batches = batches;
        this.answers = answers;
        this.pipeline = pipeline;
        pipeline.prepare();
    }

    /** Starts from what the stores hold, as after a crash. */
    public ChainDriver start() {
        chain = pipeline.open(new StageChain.Surroundings(1, pool, () -> documents, this, OBSERVER, Links.DIRECT, NOW));
        return this;
    }

    /** The same, with a corpus in {@link #corpus} and the default feed. */
    public ChainDriver startCorpus() {
        return startCorpus(1);
    }

    public ChainDriver startCorpus(int partition) {
        FeedAnswer.Terms terms = new FeedAnswer.Terms("feed", 1, "recipe", 0, 0, null);
        Feeding feeding = new Feeding() {
            @Override
            public Store store() {
                return (Store) Proxy.newProxyInstance(
                        Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                            corpusRanges += method.getName().equals("range") ? 1 : 0;
                            return method.invoke(corpus, arguments);
                        });
            }

            @Override
            public Feed acquire(String name, Map<String, String> settings) {
                return new Feed(name, (BatchPipeline<?>) pipeline, Map.of(Split.TRAIN, terms, Split.VALIDATION, terms));
            }

            @Override
            public void release(Feed feed) {}

            @Override
            public void send(FeedBatch batch) {
                batches.add(new StampedBatch(
                        stamp(), partition, batch.number(), batch.collated().batch()));
            }

            @Override
            public void publish(String key, Object status) {
                if (status instanceof FeedAnswer answer && answer.id() != null) {
                    feedAnswer = answer;
                }
            }
        };
        chain = pipeline.open(new StageChain.Surroundings(
                partition, pool, () -> documents, this, OBSERVER, Links.DIRECT, NOW, Optional.of(feeding)));
        return this;
    }

    /** A request by one of a job's ranks about training epoch 3, and then all work. It wants the first 100 batches. */
    public FeedAnswer ask(FeedRequest.Action action, int rank, Snapshot snapshot) {
        List<List<Long>> wanted =
                LongStream.range(0, 100).mapToObj(number -> List.of(number, 0L)).toList();
        return ask(new FeedRequest(
                action, "id", "default", null, "job", rank, null, rank, 2, "train", 3, false, 0, snapshot, null, null,
                null, wanted, 0, 0));
    }

    public FeedAnswer ask(FeedRequest request) {
        chain.ask(request, NOW);
        work();
        return feedAnswer;
    }

    /** Does the work that is due so long after the requests. */
    public void workAfter(long milliseconds) {
        chain.tick(NOW + milliseconds, Optional.empty());
        work();
    }

    private void work() {
        boolean more = true;
        while (more) {
            more = chain.work();
        }
    }

    public void edit(CorpusEdit edit) {
        chain.edit(edit, offset++);
    }

    public void accept(Input input) {
        chain.accept(() -> input, offset++, () -> NOW);
    }

    public void flush() {
        chain.flush(new FlushRequest("flush", true, null), 1_000_000);
    }

    @Override
    public StampedBatch.Stamp stamp() {
        return new StampedBatch.Stamp(pipeline.name(), pipeline.fingerprint(), "generation");
    }

    @Override
    public int partitions(Split split) {
        return 2;
    }

    @Override
    public void send(StampedBatch batch) {
        batches.add(batch);
    }

    @Override
    public void send(StampedAnnotation annotation) {
        annotations.add(annotation);
    }

    @Override
    public void answer(FlushAnswer answer) {
        answers.add(answer);
    }
}

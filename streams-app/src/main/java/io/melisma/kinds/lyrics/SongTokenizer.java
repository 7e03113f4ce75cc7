package io.melisma.kinds.lyrics;

import io.melisma.error.Failure;
import io.melisma.pipeline.Codec;
import io.melisma.pipeline.Fingerprint;
import io.melisma.text.KerasRules;
import io.melisma.vocab.HashedIds;
import io.melisma.vocab.KerasVocabulary;
import io.melisma.vocab.SliceIds;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The way between a song and its ids: by a vocabulary or by a hash. Shared by all threads. */
sealed interface SongTokenizer extends Codec {
    KerasRules rules();

    /** The number of classes, padding included. */
    int size();

    int highestId();

    SongEncoder newEncoder();

    /** The ids for people, even where they cannot be decoded. */
    String show(int[] ids);

    void describeIds(Fingerprint fingerprint);

    void addTo(Map<String, Object> manifest);

    @Override
    default int[] encode(String text) {
        SongEncoder encoder = newEncoder();
        int length = encoder.encode(text);
        return Arrays.copyOf(encoder.ids(), length);
    }

    record Listed(KerasRules rules, KerasVocabulary vocabulary, String separator) implements SongTokenizer {
        @Override
        public int size() {
            return vocabulary.size();
        }

        @Override
        public int highestId() {
            return vocabulary.highestUsableId();
        }

        @Override
        public SongEncoder newEncoder() {
            return new SongEncoder(rules, vocabulary, vocabulary.oovId().orElse(SliceIds.UNKNOWN));
        }

        @Override
        public String decode(int[] ids) {
            return vocabulary.decode(ids, separator);
        }

        @Override
        public String show(int[] ids) {
            return '"' + decode(ids) + '"';
        }

        @Override
        public void describeIds(Fingerprint fingerprint) {
            fingerprint.addAll(
                    "tokens",
                    IntStream.range(1, size())
                            .mapToObj(id -> vocabulary.token(id).orElse(""))
                            .toList());
            vocabulary.oovId().ifPresent(id -> fingerprint.add("oov_id", id));
            if (vocabulary.numWords().orElse(size()) < size()) {
                fingerprint.add("num_words", vocabulary.numWords().getAsInt());
            }
        }

        @Override
        public void addTo(Map<String, Object> manifest) {
            manifest.put("hashed", false);
            vocabulary.oovId().ifPresent(id -> manifest.put("oov_id", id));
            vocabulary.numWords().ifPresent(numWords -> manifest.put("num_words", numWords));
        }
    }

    record Hashed(KerasRules rules, int size) implements SongTokenizer {
        @Override
        public int highestId() {
            return size - 1;
        }

        @Override
        public SongEncoder newEncoder() {
            return new SongEncoder(rules, new HashedIds(size), SliceIds.UNKNOWN);
        }

        @Override
        public String decode(int[] ids) {
            throw new Failure(
                    "hashed_ids",
                    "Hashed ids cannot be decoded, since several tokens may share one. To get ids that can, remove"
                            + " `tokenizer.hashed` and fit a vocabulary.");
        }

        @Override
        public String show(int[] ids) {
            return Arrays.stream(ids).mapToObj(Integer::toString).collect(Collectors.joining(" ", "[", "]"));
        }

        @Override
        public void describeIds(Fingerprint fingerprint) {
            fingerprint.add("hashed", size);
        }

        @Override
        public void addTo(Map<String, Object> manifest) {
            manifest.put("hashed", true);
        }
    }
}

package io.melisma.kinds.lyrics;

import io.melisma.pipeline.Codec;
import io.melisma.pipeline.Fingerprint;
import io.melisma.text.Lead;
import io.melisma.text.SubwordTokenizer;
import io.melisma.text.TextEncoder;
import io.melisma.vocab.TokenTable;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** The ids that a Hugging Face tokenizer gives a whole song, exactly as it was sent. */
record SubwordSongs(SubwordTokenizer tokenizer, Lead prefix) implements SongTokenizer {
    @Override
    public int size() {
        return tokenizer.size();
    }

    @Override
    public int padId() {
        return tokenizer.specials().pad();
    }

    @Override
    public OptionalInt endId() {
        return OptionalInt.of(tokenizer.specials().separator());
    }

    @Override
    public Optional<TokenTable> table() {
        return Optional.of(TokenTable.of(tokenizer.tokens()));
    }

    @Override
    public SongEncoder newEncoder() {
        return (text, effort) -> {
            int[] ids = TextEncoder.encode(tokenizer, prefix, text, effort);
            int unknownId = tokenizer.specials().unknown();
            long unknown = Arrays.stream(ids).filter(id -> id == unknownId).count();
            return new SongEncoder.Encoded(ids, ids.length, ids.length, (int) unknown);
        };
    }

    /** Where padding is the end token, it cannot be told from it, and is written too. */
    @Override
    public String decode(int[] ids) {
        Codec.requireKnown(ids, size());
        int end = tokenizer.specials().separator();
        return tokenizer.decode(
                Arrays.stream(ids).filter(id -> id != padId() || id == end).toArray());
    }

    @Override
    public void describeRules(Fingerprint fingerprint) {
        fingerprint.add("mode", "subwords");
    }

    @Override
    public void describeIds(Fingerprint fingerprint) {
        fingerprint.add("tokenizer", tokenizer.digest()).add("pad_id", padId());
        if (prefix.isSet()) {
            fingerprint.add("prefix", prefix.digest());
        }
    }

    @Override
    public void addTo(Map<String, Object> manifest) {
        manifest.put("mode", "subwords");
        manifest.put("end_id", tokenizer.specials().separator());
        unknownId().ifPresent(id -> manifest.put("unknown_id", id));
        prefix.addTo(manifest, "prefix");
    }

    @Override
    public void close() {
        tokenizer.close();
    }

    @Override
    public OptionalInt unknownId() {
        SubwordTokenizer.Specials specials = tokenizer.specials();
        return specials.unknown() == specials.separator() ? OptionalInt.empty() : OptionalInt.of(specials.unknown());
    }
}

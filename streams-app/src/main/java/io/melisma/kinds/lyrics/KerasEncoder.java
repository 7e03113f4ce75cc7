package io.melisma.kinds.lyrics;

import io.melisma.text.KerasRules;
import io.melisma.text.KerasSplitter;
import io.melisma.vocab.SliceIds;

/** Leaves unknown tokens out, or gives them the OOV id. */
final class KerasEncoder implements SongEncoder {
    private final KerasSplitter splitter;
    private final SliceIds table;
    private final int oovId;
    private int[] ids = new int[0];
    private int tokens;
    private int unknown;

    /** With an {@code oovId} of {@link SliceIds#UNKNOWN}, unknown tokens are left out. */
    KerasEncoder(KerasRules rules, SliceIds table, int oovId) {
        this.splitter = new KerasSplitter(rules);
        this.table = table;
        this.oovId = oovId;
    }

    @Override
    public int encode(String text) {
        tokens = splitter.split(text);
        if (ids.length < tokens) {
            ids = new int[tokens];
        }
        char[] chars = splitter.chars();
        int length = 0;
        unknown = 0;
        for (int i = 0; i < tokens; i++) {
            int id = table.id(chars, splitter.start(i), splitter.end(i));
            if (id == SliceIds.UNKNOWN) {
                unknown++;
                id = oovId;
            }
            if (id != SliceIds.UNKNOWN) {
                ids[length++] = id;
            }
        }
        return length;
    }

    @Override
    public int[] ids() {
        return ids;
    }

    @Override
    public int tokens() {
        return tokens;
    }

    @Override
    public int unknown() {
        return unknown;
    }
}

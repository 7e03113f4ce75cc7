package io.melisma.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OriginTableTest {
    private final List<String> encodedIds = new ArrayList<>();

    private byte[][] encode(OriginTable table, int... numbers) {
        return OriginTable.encode(table.list(numbers), origin -> {
            encodedIds.add(origin.id());
            return new byte[origin.source().length()];
        });
    }

    @Test
    void aShortOriginIsEncodedOnceAndALongOneIsNotKept() {
        OriginTable table = new OriginTable(2);
        table.set(0, new Origin("short", "s", 0, 1));
        table.set(1, new Origin("long", "s".repeat(4096), 0, 1));

        assertThat(encode(table, 1, 0)).isDeepEqualTo(new byte[][] {new byte[4096], new byte[1]});
        assertThat(encode(table, 0, 1)).isDeepEqualTo(new byte[][] {new byte[1], new byte[4096]});
        assertThat(encodedIds).containsExactly("long", "short", "long");
    }
}

package io.melisma.init;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputSummaryTest {
    @ParameterizedTest
    @CsvSource({"0, 1", "199999999, 1", "200000000, 2", "2000000000, 20", "1000000000000, 32"})
    void partitionsGrowWithTheData(long size, int partitions) {
        assertThat(InputSummary.partitions(size)).isEqualTo(partitions);
    }
}

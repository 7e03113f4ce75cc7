package io.melisma.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Test;

class AddressesTest {
    @Test
    void aPortInUseIsPassedOverAndTheOnesChosenAreWrittenDown() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            int port = taken.getLocalPort();

            Addresses chosen = new Addresses(port - 2, port - 1, port).orNextFree();

            assertThat(chosen.http()).isGreaterThan(port);
            assertThat(chosen.asYaml().lines()).hasSize(3).contains("http: {port: %d}".formatted(chosen.http()));
        }
    }
}

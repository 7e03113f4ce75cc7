package io.melisma.schemas.registry;

import static io.melisma.schemas.registry.RegistryClientTest.failure;
import static io.melisma.schemas.registry.RegistryException.Cause.BAD_SETTING;
import static io.melisma.schemas.registry.RegistryException.Cause.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import io.melisma.schemas.registry.RegistryException.Cause;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest {
    private static final String PASSWORD = "store-secret";
    private static final String TRUSTED = "ssl.truststore.certificates";

    @TempDir
    static Path folder;

    private static Identity registry;
    private static Identity user;

    /** A key with a self-signed certificate. */
    private record Identity(Path file, KeyStore store) {
        static Identity create(String name, String alternativeName) throws Exception {
            Path file = folder.resolve(name + ".p12");
            Process keytool = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "keytool")
                                    .toString(),
                            "-genkeypair",
                            "-alias",
                            "self",
                            "-keyalg",
                            "EC",
                            "-dname",
                            "CN=" + name,
                            "-ext",
                            "SAN=" + alternativeName,
                            "-keystore",
                            file.toString(),
                            "-storepass",
                            PASSWORD)
                    .start();
            assertThat(keytool.waitFor()).isZero();
            return new Identity(file, KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()));
        }

        String certificate() throws Exception {
            return pem("CERTIFICATE", store.getCertificate("self").getEncoded());
        }

        String key() throws Exception {
            return pem(
                    "PRIVATE KEY", store.getKey("self", PASSWORD.toCharArray()).getEncoded());
        }

        private static String pem(String label, byte[] der) {
            return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END "
                    + label + "-----\n";
        }
    }

    @BeforeAll
    static void makeCertificates() throws Exception {
        registry = Identity.create("registry", "ip:127.0.0.1");
        user = Identity.create("user", "dns:user.invalid");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JKS", "PKCS12"})
    void aTrustStoreVouchesForTheRegistry(String type) throws Exception {
        KeyStore store = KeyStore.getInstance(type);
        store.load(null, null);
        store.setCertificateEntry("registry", registry.store().getCertificate("self"));
        Path file = folder.resolve("trust." + type);
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, PASSWORD.toCharArray());
        }
        try (MockRegistry server = serve(registry, false)) {
            assertAnswers(server.client(
                    "schema.registry.ssl.truststore.location", file.toString(),
                    "schema.registry.ssl.truststore.password", PASSWORD,
                    "schema.registry.ssl.truststore.type", type));
        }
    }

    @Test
    void pemNeedsNoTypeInAFileOrInline() throws Exception {
        Path file = Files.writeString(folder.resolve("ca.pem"), registry.certificate());
        try (MockRegistry server = serve(registry, false)) {
            assertAnswers(server.client("ssl.truststore.location", file.toString()));
            assertAnswers(server.client(TRUSTED, registry.certificate()));
        }
    }

    @Test
    void aRegistryThatNobodyVouchesForIsRefused() throws Exception {
        try (MockRegistry server = serve(registry, false)) {
            RegistryClient trustsAnother = server.client(TRUSTED, user.certificate());

            assertThat(failure(REFUSED, () -> server.client().schemaById(1))).hasMessageContaining("ssl.truststore");
            failure(REFUSED, () -> trustsAnother.schemaById(1));
            assertThat(server.requests).isEmpty();
        }
    }

    @Test
    void theHostNameIsCheckedUnlessThatIsSwitchedOff() throws Exception {
        try (MockRegistry server = serve(user, false)) {
            RegistryClient strict = server.client(TRUSTED, user.certificate());

            assertAnswers(server.client(TRUSTED, user.certificate(), "ssl.endpoint.identification.algorithm", ""));
            failure(REFUSED, () -> strict.schemaById(1));
        }
    }

    @Test
    void mutualTlsTakesAKeyStoreOrPem() throws Exception {
        try (MockRegistry server = serve(registry, true)) {
            RegistryClient anonymous = server.client(TRUSTED, registry.certificate());

            // This server hangs up without an alert, which no client can tell from an outage.
            assertThat(assertThrows(RegistryException.class, () -> anonymous.schemaById(1))
                            .kind())
                    .isIn(REFUSED, Cause.UNAVAILABLE);
            assertThat(server.requests).isEmpty();
            assertAnswers(server.client(
                    TRUSTED,
                    registry.certificate(),
                    "ssl.keystore.location",
                    user.file().toString(),
                    "ssl.keystore.type",
                    "PKCS12",
                    "ssl.keystore.password",
                    PASSWORD,
                    "ssl.key.password",
                    PASSWORD));
            assertAnswers(server.client(
                    TRUSTED,
                    registry.certificate(),
                    "ssl.keystore.key",
                    user.key(),
                    "ssl.keystore.certificate.chain",
                    user.certificate()));
        }
    }

    @Test
    void aWrongStorePasswordStopsTheStartAndIsNotShown() {
        try (MockRegistry server = MockRegistry.plain()) {
            assertThat(failure(
                            BAD_SETTING,
                            () -> server.client(
                                    "ssl.keystore.location",
                                    user.file().toString(),
                                    "ssl.keystore.password",
                                    "wrong-secret")))
                    .hasMessageContainingAll("ssl.keystore.location", "password was incorrect")
                    .hasMessageNotContaining("wrong-secret");
        }
    }

    private static void assertAnswers(RegistryClient client) {
        assertThat(client.schemaById(1).getType()).isEqualTo(Schema.Type.INT);
    }

    private static MockRegistry serve(Identity identity, boolean mutual) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(identity.store(), PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(user.store());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return MockRegistry.secure(new HttpsConfigurator(context) {
            @Override
            public void configure(HttpsParameters parameters) {
                SSLParameters tls = context.getDefaultSSLParameters();
                tls.setNeedClientAuth(mutual);
                parameters.setSSLParameters(tls);
            }
        });
    }
}

package io.melisma.schemas.registry;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.security.ssl.DefaultSslEngineFactory;
import org.jspecify.annotations.Nullable;

/** The {@code ssl.*} settings, loaded by Kafka's own code so that they mean what they mean for a broker. */
final class Tls {
    private static final String IDENTIFICATION = "ssl.endpoint.identification.algorithm";

    private final @Nullable SSLSocketFactory sockets;
    private final boolean checksHostName;

    Tls(ClientSettings settings) {
        checksHostName = settings.raw(IDENTIFICATION).isEmpty()
                || settings.choice(IDENTIFICATION, "https", "none")
                        .orElse("none")
                        .equals("https");
        Map<String, String> trust = store(settings, "ssl.truststore", "ssl.truststore.certificates");
        Map<String, String> identity = store(settings, "ssl.keystore", "ssl.keystore.key");
        copy(settings, "ssl.keystore.certificate.chain", identity);
        if (!identity.isEmpty()) {
            copy(settings, "ssl.key.password", identity);
        }
        SSLSocketFactory loaded = null;
        if (!trust.isEmpty()) {
            loaded = load(trust, settings, "ssl.truststore", "ssl.truststore.certificates");
        }
        if (!identity.isEmpty()) {
            identity.putAll(trust);
            loaded = load(identity, settings, "ssl.keystore", "ssl.keystore.key");
        }
        sockets = loaded;
    }

    void configure(HttpsURLConnection connection) {
        if (sockets != null) {
            connection.setSSLSocketFactory(sockets);
        }
        if (!checksHostName) {
            connection.setHostnameVerifier((host, session) -> true);
        }
    }

    private static Map<String, String> store(ClientSettings settings, String store, String inlineKey) {
        Map<String, String> values = new HashMap<>();
        Optional<String> type = settings.choice(store + ".type", "JKS", "PKCS12", "PEM");
        Optional<String> location = settings.text(store + ".location");
        if (location.isPresent() && !Files.isReadable(Path.of(location.get()))) {
            throw settings.error(store + ".location", "is " + location.get() + ", which is missing or not readable.");
        }
        copy(settings, store + ".location", values);
        copy(settings, store + ".password", values);
        copy(settings, inlineKey, values);
        if (!values.isEmpty()) {
            boolean pem = values.containsKey(inlineKey) || location.orElse("").matches("(?i).*\\.(pem|crt)");
            values.put(store + ".type", type.orElse(pem ? "PEM" : "JKS"));
        }
        return values;
    }

    private static void copy(ClientSettings settings, String key, Map<String, String> target) {
        settings.raw(key).filter(value -> !value.isEmpty()).ifPresent(value -> target.put(key, value));
    }

    private static SSLSocketFactory load(
            Map<String, String> values, ClientSettings settings, String store, String inlineKey) {
        try (DefaultSslEngineFactory factory = new DefaultSslEngineFactory()) {
            factory.configure(new ConfigDef().withClientSslSupport().parse(values));
            return factory.sslContext().getSocketFactory();
        } catch (KafkaException e) {
            Throwable reason = e;
            while (reason instanceof KafkaException && reason.getCause() != null) {
                reason = reason.getCause();
            }
            throw settings.error(
                    values.containsKey(inlineKey) ? inlineKey : store + ".location",
                    "cannot be loaded as " + values.getOrDefault(store + ".type", "PEM") + " (" + reason.getMessage()
                            + "). Check its content, its passwords and " + store + ".type.");
        }
    }
}

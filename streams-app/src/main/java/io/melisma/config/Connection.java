package io.melisma.config;

import io.melisma.schemas.registry.RegistryClient;
import io.melisma.schemas.registry.RegistryException;
import io.melisma.settings.Section;
import java.util.LinkedHashMap;
import java.util.Map;

/** Where Kafka and the schema registry are. The values may hold secrets, so they are never printed. */
public final class Connection {
    private static final String SERVERS = "bootstrap.servers";
    private static final String URL = "url";

    private final Section root;
    private final Map<String, String> kafka;
    private final Map<String, String> registry;

    private Connection(Section root, Map<String, String> kafka, Map<String, String> registry) {
        this.root = root;
        this.kafka = Map.copyOf(kafka);
        this.registry = Map.copyOf(registry);
    }

    static Connection read(Section root) {
        Map<String, String> kafka = properties(root.section("kafka"));
        kafka.putIfAbsent(SERVERS, "localhost:9092");
        for (String server : kafka.getOrDefault(SERVERS, "").split(",", -1)) {
            if (!server.strip().matches("\\S+:\\d{1,5}")) {
                throw root.section("kafka")
                        .error(SERVERS, "expected host:port, such as localhost:9092, with commas between several.");
            }
        }
        Map<String, String> registry =
                properties(root.section("schema_registry").allow(RegistryClient.SETTINGS.toArray(String[]::new)));
        String alias = registry.remove("schema.registry.url");
        registry.putIfAbsent(URL, alias == null ? "http://localhost:8081" : alias);
        return new Connection(root, kafka, registry);
    }

    /** Key and trust stores are files like any other: a relative path starts at the settings. */
    private static Map<String, String> properties(Section section) {
        Map<String, String> properties = section.properties();
        properties.replaceAll((key, value) -> key.endsWith("store.location") && !value.isEmpty()
                ? section.path(key).orElseThrow().toString()
                : value);
        return properties;
    }

    /** The same, but with these addresses. */
    public Connection at(String servers, String registryUrl) {
        Map<String, String> newKafka = new LinkedHashMap<>(kafka);
        Map<String, String> newRegistry = new LinkedHashMap<>(registry);
        newKafka.put(SERVERS, servers);
        newRegistry.put(URL, registryUrl);
        return new Connection(root, newKafka, newRegistry);
    }

    public Map<String, String> kafka() {
        return kafka;
    }

    public Section kafkaSection() {
        return root.section("kafka");
    }

    public Section registrySection() {
        return root.section("schema_registry");
    }

    public String servers() {
        return kafka.getOrDefault(SERVERS, "");
    }

    public String registryUrl() {
        return registry.getOrDefault(URL, "");
    }

    /** Checks the registry's settings, but does not contact it. */
    public RegistryClient newRegistryClient() {
        try {
            return new RegistryClient(registry);
        } catch (RegistryException e) {
            String message = String.valueOf(e.getMessage());
            throw e.setting()
                    .map(key -> registrySection().error(key, message))
                    .orElseGet(() -> root.error("schema_registry", message));
        }
    }
}

import io.melisma.schemas.TensorBatch;
import io.melisma.schemas.registry.AvroSerde;
import io.melisma.schemas.registry.RegistryClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads batches: java -cp 'streams-app/target/lib/*' examples/PlainConsumer.java KAFKA REGISTRY_URL TOPIC */
class PlainConsumer {
    public static void main(String[] args) {
        var avro = new AvroSerde<>(TensorBatch.class, new RegistryClient(Map.of("url", args[1])));
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "group.id", "plain-java",
                "isolation.level", "read_committed", "auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), avro.deserializer())) {
            consumer.subscribe(List.of(args[2]));
            while (true) {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> record.value().getTensors().forEach(tensor ->
                        System.out.printf("%s %s %s %s%n", record.key(), tensor.getName(), tensor.getDtype(), tensor.getShape())));
            }
        }
    }
}

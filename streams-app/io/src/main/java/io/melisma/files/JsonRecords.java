package io.melisma.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.melisma.error.Failure;
import io.melisma.error.Rejection;
import io.melisma.records.Input;
import io.melisma.records.InputType;
import io.melisma.records.Tags;
import io.melisma.wire.InputReader;
import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Consumer;

/** Reads JSON objects, one after another or in an array, with the checks that they would meet on a topic. */
final class JsonRecords implements Closeable {
    private final InputFile file;
    private final InputReader reader;
    private final JsonParser json;

    private JsonRecords(InputFile file, InputType<?> type) throws IOException {
        this.file = file;
        this.reader = new InputReader(type);
        this.json = InputReader.jsonParser(file.text());
    }

    static void read(InputFile file, ReadContext load) {
        forEach(file, load.type(), input -> load.record(load.documentEnds().mark(input)));
    }

    static void forEach(InputFile file, InputType<?> type, Consumer<Input> action) {
        try (JsonRecords records = new JsonRecords(file, type)) {
            for (Optional<Input> next = records.next(); next.isPresent(); next = records.next()) {
                action.accept(next.get());
            }
        } catch (IOException e) {
            throw InputFile.unreadable(file.toString(), e);
        }
    }

    @Override
    public void close() throws IOException {
        json.close();
    }

    private Optional<Input> next() throws IOException {
        try {
            JsonToken token = json.nextToken();
            while (token == JsonToken.END_ARRAY
                    || (token == JsonToken.START_ARRAY
                            && json.getParsingContext().getParent().inRoot())) {
                token = json.nextToken();
            }
            return token == null ? Optional.empty() : Optional.of(current());
        } catch (JsonProcessingException e) {
            throw malformed(json.currentLocation().getLineNr(), e);
        }
    }

    private Input current() throws IOException {
        int line = json.currentTokenLocation().getLineNr();
        try {
            Input input = reader.fromJson(json);
            Tags tags = input.tags();
            return tags.source() != null ? input : input.withTags(tags.withSource(file.name() + ":" + line));
        } catch (JsonProcessingException e) {
            throw malformed(line, e);
        } catch (Rejection e) {
            throw new LineFailure("bad_record", file, line, "correct or remove this record: " + e.getMessage(), null);
        }
    }

    private Failure malformed(int line, JsonProcessingException cause) {
        String problem = "the record that starts here is not JSON: %s. Write one whole object on each line."
                .formatted(InputReader.problem(cause));
        return new LineFailure("malformed_json", file, line, problem, cause);
    }
}

package io.melisma.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.melisma.error.Failure;
import io.melisma.records.Tags;
import io.melisma.records.TuneInput;
import io.melisma.wire.InputReader;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Reads the token files that MidiTok saves: a record for each track, or one where the tracks share a stream. The records
 * of a file have one id, so that no piece has a track in each split.
 */
record MidiTokTokens(InputFile file, String source, JsonNode root) {
    private static final Pattern TOKENS_START = Pattern.compile("\\s*+\\{\\s*+\"(ids|ids_encoded|programs)\"");
    private static final Pattern TOKENIZER_START = Pattern.compile("\\s*+\\{\\s*+\"config\"");
    private static final ObjectReader JSON =
            new JsonMapper().reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    private static final int MAX_COLUMNS = 10;

    /** Reads a JSON file of tunes, whose start tells whether MidiTok wrote it. */
    static void readAny(InputFile file, ReadContext load) throws IOException {
        String head = file.head();
        if (TOKENS_START.matcher(head).lookingAt()) {
            read(file, load);
        } else if (TOKENIZER_START.matcher(head).lookingAt()) {
            load.skipped("tokenizer_file");
        } else {
            JsonRecords.read(file, load);
        }
    }

    /** Files that were joined end to end are read too. */
    private static void read(InputFile file, ReadContext load) throws IOException {
        try (JsonParser json = InputReader.jsonParser(file.text())) {
            for (int count = 0; json.nextToken() != null; count++) {
                String line =
                        count == 0 ? "" : ":" + json.currentTokenLocation().getLineNr();
                new MidiTokTokens(file, file.name() + line, JSON.readTree(json)).giveTo(load);
            }
        } catch (JsonProcessingException e) {
            throw new Failure(
                    "malformed_json",
                    "%s: this MidiTok token file is not JSON: %s. Save it again."
                            .formatted(file, InputReader.problem(e)),
                    e);
        }
    }

    private void giveTo(ReadContext load) {
        JsonNode ids = root.path("ids");
        JsonNode flag = root.has("ids_encoded") ? root.path("ids_encoded") : root.path("ids_bpe_encoded");
        JsonNode programs = root.path("programs");
        if (!ids.isArray()) {
            throw error("ids must be a list");
        }
        boolean perTrack = !ids.isEmpty() && isPerTrack(ids, flag, programs);
        List<JsonNode> tracks = perTrack ? ids.valueStream().toList() : List.of(ids);
        boolean programsFit = programs.size() == tracks.size();
        if (perTrack && !programsFit && programs.valueStream().anyMatch(MidiTokTokens::isDrum)) {
            // MidiTok lists the programs of the tracks that it drops, too.
            load.notice("Some token files list more or fewer programs than they have tracks, so none of their tracks is"
                    + " marked as drums. That matters only if the tokenizer has use_pitchdrum_tokens off.");
        }
        List<int[]> tokens = tracks.stream().map(this::flatten).toList();
        String id =
                TuneInput.contentId(tokens.stream().flatMapToInt(IntStream::of).toArray());
        for (int i = 0; i < tracks.size(); i++) {
            JsonNode firstStep = tracks.get(i).path(0);
            load.record(new TuneInput(
                            id,
                            tokens.get(i),
                            firstStep.isArray() ? OptionalInt.of(firstStep.size()) : OptionalInt.empty(),
                            null,
                            isEncoded(flag, i),
                            programsFit && isDrum(programs.path(i)),
                            Tags.from(tracks.size() > 1 ? source + "#" + i : source))
                    .followed(i < tracks.size() - 1));
        }
    }

    /** A list of lists is tracks of ids or one track of rows. The flag tells which; without it, the shape must. */
    private static boolean isPerTrack(JsonNode ids, JsonNode flag, JsonNode programs) {
        if (!ids.path(0).isArray()) {
            return false;
        }
        if (flag.isArray() || ids.valueStream().anyMatch(item -> item.path(0).isArray())) {
            return true;
        }
        int width = ids.path(0).size();
        boolean couldBeRows = width <= MAX_COLUMNS && ids.valueStream().allMatch(item -> item.size() == width);
        return !couldBeRows || (!flag.isBoolean() && programs.size() == ids.size());
    }

    private static boolean isDrum(JsonNode program) {
        return program.path(1).asBoolean();
    }

    private boolean isEncoded(JsonNode flag, int track) {
        JsonNode value = flag.isArray() ? flag.path(track) : flag;
        if (!value.isBoolean() && !flag.isMissingNode() && !flag.isNull()) {
            throw error("ids_encoded must be true or false, or a list with one of those for each track");
        }
        return value.booleanValue();
    }

    private int[] flatten(JsonNode track) {
        boolean nested = track.path(0).isArray();
        int width = nested ? track.path(0).size() : 1;
        if (!track.isArray() || width == 0 || width > MAX_COLUMNS) {
            throw error("a track must be a list of ids or of rows, but one is %.40s".formatted(track));
        }
        int[] ids = new int[track.size() * width];
        for (int at = 0; at < ids.length; at++) {
            JsonNode step = track.path(at / width);
            JsonNode id = nested ? step.path(at % width) : step;
            if (!id.isInt() || (nested && step.size() != width)) {
                throw error("step %d must be %s, but is %.40s"
                        .formatted(at / width, nested ? "a row of " + width + " ids" : "an id", step));
            }
            ids[at] = id.intValue();
        }
        return ids;
    }

    private Failure error(String problem) {
        return new Failure(
                "bad_record", "%s: %s. Save the file again with MidiTok's save_tokens().".formatted(file, problem));
    }
}

package io.melisma.djl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;

/**
 * Where the class that a tokenizer_config.json names makes transformers depart from the tokenizer.json. Which class
 * AutoTokenizer takes can also depend on the model, so a rule only adjusts a step that the file already has.
 */
final class ClassRules {
    private static final String NORMALIZER = "normalizer";
    private static final String SPLITTER = "pre_tokenizer";

    private ClassRules() {}

    /** The parts of the file to replace, by their keys. */
    static ObjectNode overrides(TokenizerFile file) {
        JsonNode normalizer = file.json().path(NORMALIZER).deepCopy();
        JsonNode splitter = file.json().path(SPLITTER).deepCopy();
        switch (file.option("tokenizer_class").asText().replaceFirst("Fast$", "")) {
            case "T5Tokenizer", "XLMRobertaTokenizer" -> {
                if (types(splitter).equals(List.of("Metaspace"))) {
                    ObjectNode both = JsonNodeFactory.instance.objectNode().put("type", "Sequence");
                    both.putArray("pretokenizers")
                            .add(both.objectNode().put("type", "WhitespaceSplit"))
                            .add(splitter);
                    splitter = both;
                }
            }
            case "GPT2Tokenizer", "RobertaTokenizer", "BartTokenizer" -> {
                if (types(splitter).equals(List.of("Sequence", "Digits", "ByteLevel"))) {
                    splitter = splitter.path("pretokenizers").path(1);
                }
                follow(file.option("add_prefix_space"), splitter, "add_prefix_space");
            }
            case "BertTokenizer", "DistilBertTokenizer" ->
                follow(file.option("do_lower_case"), normalizer, "lowercase");
            default -> {}
        }
        ObjectNode overrides = JsonNodeFactory.instance.objectNode();
        if (!normalizer.equals(file.json().path(NORMALIZER))) {
            overrides.set(NORMALIZER, normalizer);
        }
        if (!splitter.equals(file.json().path(SPLITTER))) {
            overrides.set(SPLITTER, splitter);
        }
        return overrides;
    }

    private static List<String> types(JsonNode step) {
        return Stream.concat(Stream.of(step), step.path("pretokenizers").valueStream())
                .map(each -> each.path("type").asText())
                .toList();
    }

    private static void follow(JsonNode option, JsonNode step, String key) {
        if (option.isBoolean() && step.has(key) && step instanceof ObjectNode settings) {
            settings.set(key, option);
        }
    }
}

package io.melisma.djl;

import com.fasterxml.jackson.databind.JsonNode;
import io.melisma.text.SubwordTokenizer.Specials;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds a tokenizer's special tokens: from its post-processor, then from its other files, then by the usual names. */
final class SpecialTokens {
    private final TokenizerFile file;
    private final List<Integer> start = new ArrayList<>();
    private final List<Integer> end = new ArrayList<>();

    SpecialTokens(TokenizerFile file) {
        this.file = file;
    }

    Specials find() {
        readProcessor(file.json().path("post_processor"));
        boolean framed = !start.isEmpty() || !end.isEmpty();
        int separator = separator().orElseThrow(() -> lacks("separator", "[SEP]", "sep_token"));
        if (!framed) {
            declared("cls_token")
                    .or(() -> declared("bos_token"))
                    .or(() -> named("[CLS]", "<s>"))
                    .ifPresent(start::add);
            end.add(separator);
        }
        return specials(separator);
    }

    /** Only the post-processor puts tokens around a sentence. Padding is told by lengths, so any id can serve for it. */
    Specials findForSentences() {
        readProcessor(file.json().path("post_processor"));
        return specials(separator().orElse(Specials.NONE));
    }

    private Specials specials(int separator) {
        return new Specials(
                List.copyOf(start),
                List.copyOf(end),
                separator,
                unknown().orElse(Specials.NONE),
                pad().orElse(Math.max(0, separator)));
    }

    private Optional<Integer> separator() {
        return declared("sep_token")
                .or(() -> end.stream().findFirst())
                .or(() -> declared("eos_token"))
                .or(() -> named("[SEP]", "</s>", "<|endoftext|>", "<|end_of_text|>", "<eos>"));
    }

    /** GPT-2's files declare no special token at all, so its end is known only by name. */
    Specials findForWholeTexts() {
        readProcessor(file.json().path("post_processor"));
        int last = declared("eos_token")
                .or(() -> end.stream().findFirst())
                .or(() -> declared("sep_token"))
                .or(() -> named("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "[SEP]"))
                .orElseThrow(() -> lacks("end", "</s>", "eos_token"));
        return new Specials(List.of(), List.of(last), last, unknown().orElse(last), pad().orElse(last));
    }

    private Optional<Integer> unknown() {
        JsonNode model = file.json().path("model");
        return declared("unk_token")
                .or(() -> token(model.path("unk_token")))
                .or(() -> number(model.path("unk_id")))
                .or(() -> named("[UNK]", "<unk>"));
    }

    private Optional<Integer> pad() {
        return declared("pad_token")
                .or(() -> token(file.json().path("padding").path("pad_token")))
                .or(() -> named("[PAD]", "<pad>"));
    }

    private void readProcessor(JsonNode processor) {
        processor.path("processors").forEach(this::readProcessor);
        if (processor.has("cls") && processor.has("sep")) {
            start.add(checked(processor.path("cls").path(1)));
            end.add(checked(processor.path("sep").path(1)));
        }
        List<Integer> side = start;
        for (JsonNode piece : processor.path("single")) {
            if (piece.has("Sequence")) {
                side = end;
            }
            String name = piece.path("SpecialToken").path("id").asText();
            for (JsonNode id : processor.path("special_tokens").path(name).path("ids")) {
                side.add(checked(id));
            }
        }
    }

    private int checked(JsonNode id) {
        return number(id)
                .orElseThrow(() -> TokenizerFile.bad(
                        file.path(),
                        "its post-processor adds the id %s, which is not in its vocabulary.".formatted(id)));
    }

    private Optional<Integer> number(JsonNode id) {
        return id.isInt() && file.ids().containsValue(id.intValue()) ? Optional.of(id.intValue()) : Optional.empty();
    }

    private Optional<Integer> declared(String role) {
        return file.companions().stream()
                .flatMap(companion -> token(companion.path(role)).stream())
                .findFirst();
    }

    /** A token is written as its text, or as an object that has the text in {@code content}. */
    private Optional<Integer> token(JsonNode token) {
        JsonNode text = token.isObject() ? token.path("content") : token;
        return text.isTextual() ? named(text.asText()) : Optional.empty();
    }

    private Optional<Integer> named(String... names) {
        return Arrays.stream(names)
                .map(file.ids()::get)
                .filter(Objects::nonNull)
                .findFirst();
    }

    private RuntimeException lacks(String role, String name, String key) {
        return TokenizerFile.bad(
                file.path(),
                "it has no %s token. Add %s to it, or name one as `%s` in a tokenizer_config.json beside a tokenizer.json."
                        .formatted(role, name, key));
    }
}

package io.melisma.schemas.registry;

import com.fasterxml.jackson.databind.JsonNode;
import io.melisma.schemas.registry.RegistryException.Cause;

/** What one server replied. The body is a missing node where it was not JSON. */
record Answer(Endpoint from, String request, int status, JsonNode body) {
    private static final int SUBJECT_NOT_FOUND = 40401;
    private static final int SCHEMA_NOT_FOUND = 40403;
    private static final int MAX_QUOTED_CHARS = 1000;

    /** A bare 404 is not enough: a proxy or a wrong URL gives one for every schema. */
    boolean saysNotFound() {
        int code = body.path("error_code").asInt();
        return status == 404 && code >= SUBJECT_NOT_FOUND && code <= SCHEMA_NOT_FOUND;
    }

    boolean isTemporary() {
        return status >= 500 || status == 408 || status == 429;
    }

    /** A field that every successful answer to this request has. */
    JsonNode require(String field) {
        if (status != 200 || !body.hasNonNull(field)) {
            throw refusal();
        }
        return body.path(field);
    }

    RegistryException refusal() {
        String advice = switch (status) {
            case 401 -> "Check basic.auth.user.info or bearer.auth.token.";
            case 403 -> "Grant these credentials access to the subject and its schemas.";
            case 409 ->
                "The schema is incompatible with the subject's earlier versions. Use another topic,"
                        + " or change the subject's compatibility level.";
            case 422 -> "Check the subject's mode and rules in the registry.";
            default -> "Check that url names a schema registry with Confluent's API that has this route.";
        };
        return new RegistryException(Cause.REFUSED, "The schema registry at " + describe() + ". " + advice);
    }

    String describe() {
        String words = from.redact(body.path("message").asText("")).replaceAll("\\p{Cntrl}", " ");
        return from + " answered " + request + " with HTTP " + status
                + (words.isEmpty() ? "" : " (" + words.substring(0, Math.min(words.length(), MAX_QUOTED_CHARS)) + ")");
    }
}

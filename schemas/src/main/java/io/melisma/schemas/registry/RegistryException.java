package io.melisma.schemas.registry;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The registry gave no usable answer. The message says what to do, and never holds a secret. */
public final class RegistryException extends RuntimeException {
    /** Only the first two make a record bad. After any other, the same record must be read again. */
    public enum Cause {
        /** The registry itself says that it has no such schema. */
        NOT_FOUND,
        /** The schema is of another type, or cannot be parsed. */
        NOT_AVRO,
        /** The network or the registry is down or overloaded, and the retries are spent. */
        UNAVAILABLE,
        /** Someone must act: on credentials, certificates, the URL, or an incompatible or unregistered schema. */
        REFUSED,
        /** The client's own settings are wrong. */
        BAD_SETTING
    }

    private final Cause kind;
    private final @Nullable String setting;

    public RegistryException(Cause kind, String message) {
        this(kind, message, null);
    }

    private RegistryException(Cause kind, String message, @Nullable String setting) {
        super(message);
        this.kind = kind;
        this.setting = setting;
    }

    static RegistryException badSetting(String key, String problem) {
        return new RegistryException(Cause.BAD_SETTING, key + " " + problem, key);
    }

    public Cause kind() {
        return kind;
    }

    /** The key of the bad setting, as the user spelled it. */
    public Optional<String> setting() {
        return Optional.ofNullable(setting);
    }
}

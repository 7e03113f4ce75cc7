package io.melisma.stages;

import io.melisma.settings.Section;

/** How a pipeline's files are divided where a command's flags do not say. Both decide which split a record is in. */
public record FileSettings(SplitRule split, int documentLines) {
    public static final FileSettings DEFAULTS = new FileSettings(SplitRule.HASH, 1000);

    public static FileSettings read(Section section) {
        section.allow("split", "document_lines");
        return new FileSettings(
                section.choice("split", SplitRule.class).orElse(DEFAULTS.split()),
                section.integer("document_lines", 1, Integer.MAX_VALUE).orElse(DEFAULTS.documentLines()));
    }
}

package io.melisma.corpus;

/** What a corpus keeps an example under. A document's windows and a tune's tracks are the parts of one name. */
public record Name(String id, String dataset) {}

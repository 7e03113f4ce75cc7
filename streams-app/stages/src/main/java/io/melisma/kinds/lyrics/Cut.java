package io.melisma.kinds.lyrics;

import io.melisma.error.Rejection;

/** How a song's ids become rows. Behind any prefix, a row holds the ids from {@link #start} up to, but not including, its target. */
sealed interface Cut {
    /** The setting that gives the width. */
    String key();

    int width();

    /** How many of a row's ids are those of the prefix. */
    int prefix();

    /** How many rows a song of this many ids gives. */
    int rows(int length);

    int start(int row);

    int target(int row);

    record Windows(int width, int prefix) implements Cut {
        @Override
        public String key() {
            return "window";
        }

        @Override
        public int rows(int length) {
            return Math.max(0, length - (width - prefix));
        }

        @Override
        public int start(int row) {
            return row;
        }

        @Override
        public int target(int row) {
            return row + width - prefix;
        }
    }

    record Prefixes(int width, int prefix) implements Cut {
        @Override
        public String key() {
            return "width";
        }

        @Override
        public int rows(int length) {
            if (length > width - prefix) {
                throw new Rejection(
                        Rejection.Reason.ROW_TOO_LONG,
                        "The song has %d ids%s, but `width` is %d. Raise `width` to %d or more, or use a `window`."
                                .formatted(
                                        length + prefix, prefix > 0 ? " with the prefix" : "", width, length + prefix));
            }
            return length;
        }

        @Override
        public int start(int row) {
            return 0;
        }

        @Override
        public int target(int row) {
            return row;
        }
    }
}

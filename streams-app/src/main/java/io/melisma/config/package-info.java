/** The settings file: its syntax, and the keys that do not belong to one kind. */
@NullMarked
package io.melisma.config;

import org.jspecify.annotations.NullMarked;

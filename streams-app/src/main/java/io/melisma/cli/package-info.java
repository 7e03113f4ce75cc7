/** The commands, and the only place where the parts are wired together. */
@NullMarked
package io.melisma.cli;

import org.jspecify.annotations.NullMarked;

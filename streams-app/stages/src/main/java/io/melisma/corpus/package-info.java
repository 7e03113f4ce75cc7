/** One partition's stored examples, their versions, and the epochs that are made from them. */
@NullMarked
package io.melisma.corpus;

import org.jspecify.annotations.NullMarked;

/** Songs in, next-token examples out, with the ids of a Keras tokenizer. */
@NullMarked
package io.melisma.kinds.lyrics;

import org.jspecify.annotations.NullMarked;

/** Avro in Confluent's wire format, and a client for any registry with Confluent's REST API. */
@NullMarked
package io.melisma.schemas.registry;

import org.jspecify.annotations.NullMarked;

/** Runs one statement on several shards, and merges their rows before MyBatis maps them. */
@NullMarked
package io.dbrouter.internal.span;

import org.jspecify.annotations.NullMarked;

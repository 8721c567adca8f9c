/** Compares the keys in a statement with its route. */
@NullMarked
package io.dbrouter.internal.guard;

import org.jspecify.annotations.NullMarked;

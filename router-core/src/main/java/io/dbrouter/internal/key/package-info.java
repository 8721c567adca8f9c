/** Finds the key in a call's arguments. */
@NullMarked
package io.dbrouter.internal.key;

import org.jspecify.annotations.NullMarked;

/** Carries rows unchanged from one connection into another's temporary table. */
@NullMarked
package io.dbrouter.internal.transfer;

import org.jspecify.annotations.NullMarked;

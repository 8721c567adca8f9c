/** Carries rows unchanged from one connection into another's temporary table. */
@NullMarked
package io.dbrouter.internal.dialect.transfer;

import org.jspecify.annotations.NullMarked;

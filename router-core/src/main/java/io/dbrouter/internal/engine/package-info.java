/** Puts the parts together, for the starter and for plain MyBatis. */
@NullMarked
package io.dbrouter.internal.engine;

import org.jspecify.annotations.NullMarked;

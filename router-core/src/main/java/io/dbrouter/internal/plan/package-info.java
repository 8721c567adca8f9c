/** Turns a syntax tree, a scope and the topology into an immutable plan. */
@NullMarked
package io.dbrouter.internal.plan;

import org.jspecify.annotations.NullMarked;

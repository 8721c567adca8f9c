/** Pools, the logical connection, and which physical connection serves each statement. */
@NullMarked
package io.dbrouter.internal.connection;

import org.jspecify.annotations.NullMarked;

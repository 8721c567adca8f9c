/** Runs a migration tool's statements, which have logical names, on every physical table. */
@NullMarked
package io.dbrouter.internal.migration;

import org.jspecify.annotations.NullMarked;

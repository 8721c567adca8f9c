/** Finds the tables and the keys in a statement, and splices physical names into it. */
@NullMarked
package io.dbrouter.internal.sql;

import org.jspecify.annotations.NullMarked;

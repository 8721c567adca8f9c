/**
 * What differs between MySQL, PostgreSQL and H2. Each has one class here for its locks, errors and
 * arithmetic, one in {@code shape} for its DDL, and one in {@code transfer} for its values.
 */
@NullMarked
package io.dbrouter.internal.dialect;

import org.jspecify.annotations.NullMarked;

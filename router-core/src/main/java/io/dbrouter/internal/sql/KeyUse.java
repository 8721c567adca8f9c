package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import org.jspecify.annotations.Nullable;

/**
 * A value that a statement stores in a key column, or compares one with.
 *
 * @param position for an insert that names no columns, the value's place in its row; else -1
 * @param parameter the position of the parameter that holds the value, or -1 for a literal
 * @param literal a String, a BigDecimal, or null for NULL and for a parameter
 */
public record KeyUse(
    Table table, Role role, int position, int parameter, @Nullable Object literal) {
  /** What the statement does with the value. */
  public enum Role {
    INSERTED,
    /** An insert leaves the key column to its default. */
    OMITTED,
    ASSIGNED,
    SEARCHED
  }
}

package io.dbrouter.cli.db;

import java.util.List;

/**
 * A primary or unique key. It has no name, so that those of two physical tables can be equal.
 *
 * @param columns the columns or expressions, as a person reads them
 * @param comparables SQL whose values are all equal, and none null, for rows that would collide
 */
public record UniqueKey(boolean primary, List<String> columns, List<String> comparables) {
  @Override
  public String toString() {
    return (primary ? "primary key (" : "unique key (") + String.join(", ", columns) + ")";
  }
}

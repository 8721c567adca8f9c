package io.dbrouter.cli.db;

import java.util.List;

/** A foreign key. */
public record Reference(End child, End parent) {
  /**
   * One of its two tables.
   *
   * @param name in lower case, and with its schema if that is another
   * @param columns as SQL spells them
   */
  public record End(String name, String sql, List<String> columns) {}

  public boolean isToItself() {
    return child.name().equals(parent.name());
  }
}

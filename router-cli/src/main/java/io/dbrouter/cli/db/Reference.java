package io.dbrouter.cli.db;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/** A foreign key. */
public record Reference(End child, End parent) {
  /**
   * One of its two tables.
   *
   * @param name in lower case, and with its schema if that is another
   * @param columns as SQL spells them
   */
  public record End(String name, String sql, List<String> columns) {}

  /** The FROM clause of the rows that refer, as {@code c}, and of their parents, as {@code p}. */
  public String joined() {
    return " FROM " + child.sql() + " c JOIN " + parent.sql() + " p ON " + condition();
  }

  /** What a row {@code c} and its parent {@code p} fulfil. */
  public String condition() {
    return IntStream.range(0, child.columns().size())
        .mapToObj(i -> "c." + child.columns().get(i) + " = p." + parent.columns().get(i))
        .collect(joining(" AND "));
  }

  public boolean isToItself() {
    return child.name().equals(parent.name());
  }
}

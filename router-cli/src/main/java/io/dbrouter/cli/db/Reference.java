package io.dbrouter.cli.db;

import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.topology.Tables;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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
    return condition("c", "p");
  }

  String condition(String childRow, String parentRow) {
    return IntStream.range(0, child.columns().size())
        .mapToObj(
            i ->
                childRow
                    + "."
                    + child.columns().get(i)
                    + " = "
                    + parentRow
                    + "."
                    + parent.columns().get(i))
        .collect(joining(" AND "));
  }

  /** Those between these pairs of tables, each the child's name and the parent's. */
  static List<Reference> between(List<Map.Entry<String, String>> pairs, Site site) {
    Set<Map.Entry<String, String>> folded =
        pairs.stream()
            .map(pair -> Map.entry(Tables.fold(pair.getKey()), Tables.fold(pair.getValue())))
            .collect(Collectors.toSet());
    return site.catalog().references().stream()
        .filter(each -> folded.contains(Map.entry(each.child.name(), each.parent.name())))
        .toList();
  }

  public boolean isToItself() {
    return child.name().equals(parent.name());
  }
}

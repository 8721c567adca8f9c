package io.dbrouter.cli.db;

import io.dbrouter.internal.topology.Tables;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A physical table's definition.
 *
 * @param sql its name as SQL spells it
 * @param hazards what would make copying or deleting its rows inexact, such as a trigger
 */
public record Shape(
    String sql, List<Column> columns, List<UniqueKey> uniqueKeys, List<String> hazards) {
  public Optional<Column> column(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  /** The columns that a copy carries, in an order that all tables with these columns share. */
  public List<Column> stored() {
    return byName().stream().filter(column -> !column.generated()).toList();
  }

  List<Column> byName() {
    return columns.stream()
        .sorted(Comparator.comparing(column -> Tables.fold(column.name())))
        .toList();
  }

  /** Empty if there is none. */
  public List<Column> primaryKey() {
    return uniqueKeys.stream()
        .filter(UniqueKey::primary)
        .flatMap(key -> key.columns().stream())
        .map(name -> column(name).orElseThrow())
        .toList();
  }

  /** Equal for tables with the same columns, in any order. */
  public List<String> definition() {
    return columns.stream().map(Column::definition).sorted().toList();
  }

  /** The model's unique keys and counters that this table does not have. */
  public List<String> lacks(Shape model) {
    List<String> own = guarantees().toList();
    return model.guarantees().filter(each -> !own.contains(each)).toList();
  }

  private Stream<String> guarantees() {
    return Stream.concat(
        uniqueKeys.stream().map(UniqueKey::toString),
        columns.stream()
            .filter(column -> column.counter() != null)
            .map(column -> "auto-increment on " + Tables.fold(column.name())));
  }

  /** How the columns differ from the model's, if they do. */
  public Optional<String> differenceFrom(Shape model) {
    List<String> own = definition();
    List<String> usual = model.definition();
    List<String> differences =
        Stream.concat(
                usual.stream()
                    .filter(each -> !own.contains(each))
                    .map(each -> "lacks [" + each + "]"),
                own.stream()
                    .filter(each -> !usual.contains(each))
                    .map(each -> "has [" + each + "]"))
            .toList();
    return differences.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join(" and ", differences));
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Tokens;
import io.dbrouter.internal.topology.LogicalTable;
import io.dbrouter.internal.topology.Period;
import io.dbrouter.internal.topology.PeriodTable;
import io.dbrouter.internal.topology.ShardMap;
import io.dbrouter.internal.topology.Table;
import io.dbrouter.internal.topology.Transition;
import org.jspecify.annotations.Nullable;

/** One place where a statement names a sharded table. Two are equal only if they are the same. */
public final class TableUse {
  private final int index;
  private final Source.Named source;
  private final Table table;
  private final ShardMap group;
  private final LogicalTable logical;
  private final Tokens tokens;

  /** Set while this place in the text must not see the rows that a live move has taken away. */
  private final @Nullable Transition hidden;

  TableUse(
      int index,
      Source.Named source,
      LogicalTable logical,
      ShardMap group,
      Tokens tokens,
      @Nullable Transition hidden) {
    this.hidden = hidden;
    this.index = index;
    this.source = source;
    this.logical = logical;
    this.table = logical instanceof PeriodTable timed ? timed.inOnePeriod() : (Table) logical;
    this.group = group;
    this.tokens = tokens;
  }

  /** Its place among the statement's sharded tables. */
  int index() {
    return index;
  }

  Source.Named source() {
    return source;
  }

  public Table table() {
    return table;
  }

  public LogicalTable logical() {
    return logical;
  }

  boolean isByPeriod() {
    return logical instanceof PeriodTable;
  }

  /** Only for a table by period. */
  Period period() {
    return ((PeriodTable) logical).period();
  }

  /** The configured name of the column if it tells a row's period; else null. */
  @Nullable String timeColumn(String name) {
    return isByPeriod() && !source.renames() && name.equalsIgnoreCase(period().column())
        ? period().column()
        : null;
  }

  boolean takesSuffix() {
    return table.split() || logical instanceof PeriodTable || hidden != null;
  }

  /** A table by period with no key lives there, as if in one slot. */
  boolean isInDefaultDatabase() {
    return logical instanceof PeriodTable && table.column() == null;
  }

  public ShardMap group() {
    return group;
  }

  public @Nullable String schema() {
    return source.schema() < 0 ? null : tokens.name(source.schema());
  }

  /** The physical name, with the statement's own schema and quotes. */
  public String spelled(String suffix) {
    int end = tokens.nameEnd(source.name());
    return tokens.sql().substring(tokens.start(source.first()), end)
        + (takesSuffix() ? suffix : "")
        + tokens.sql().substring(end, tokens.end(source.name()));
  }

  /** The configured name of the column if it tells a row's shard; else null. */
  @Nullable String keyColumn(String name) {
    return source.renames()
        ? null
        : table.keyColumns().stream().filter(name::equalsIgnoreCase).findFirst().orElse(null);
  }

  int database(int slot) {
    return isInDefaultDatabase() ? Route.UNSET : group.layout().database(slot);
  }

  /** The first slot whose rows lie in the same physical table as this slot's. */
  int place(int slot) {
    return table.split() ? slot : group.layout().slot(group.layout().database(slot), 0);
  }

  String suffix(Place place) {
    String own = physicalSuffix(place);
    return hidden != null
            && hidden.drains(logical, database(place.slot()), table.split() ? own : "")
        ? own + Transition.VIEW_SUFFIX
        : own;
  }

  private String physicalSuffix(Place place) {
    return table.split() ? group.names().suffixes().get(index(place)) : place.period();
  }

  /** The index of the physical table's suffix, or -1 if the table is not split. */
  int index(Place place) {
    return table.split() ? group.layout().table(place.slot()) : Route.UNSET;
  }

  /** As in {@code db01.orders_003}. */
  String describe(Place place) {
    return (isInDefaultDatabase()
            ? ""
            : group.names().databases().get(database(place.slot())) + ".")
        + table.name()
        + physicalSuffix(place);
  }
}

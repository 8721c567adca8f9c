package io.dbrouter.internal.plan;

import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Tokens;
import org.jspecify.annotations.Nullable;

/** One place where a statement names a sharded table. Two are equal only if they are the same. */
public final class TableUse {
  private final int index;
  private final Source.Named source;
  private final Table table;
  private final ShardMap group;
  private final Tokens tokens;

  TableUse(int index, Source.Named source, Table table, ShardMap group, Tokens tokens) {
    this.index = index;
    this.source = source;
    this.table = table;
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

  public ShardMap group() {
    return group;
  }

  @Nullable String schema() {
    return source.schema() < 0 ? null : tokens.name(source.schema());
  }

  /** The physical name, with the statement's own schema and quotes. */
  public String spelled(String suffix) {
    int end = tokens.nameEnd(source.name());
    return tokens.sql().substring(tokens.start(source.first()), end)
        + (table.split() ? suffix : "")
        + tokens.sql().substring(end, tokens.end(source.name()));
  }

  /** The configured name of the column if it tells a row's shard; else null. */
  @Nullable String keyColumn(String name) {
    return !source.renames() && name.equalsIgnoreCase(table.column()) ? table.column() : null;
  }

  int database(int slot) {
    return group.layout().database(slot);
  }

  /** The first slot whose rows lie in the same physical table as this slot's. */
  int place(int slot) {
    return table.split() ? slot : group.layout().slot(database(slot), 0);
  }

  String suffix(int slot) {
    return table.split() ? group.names().suffixes().get(group.layout().table(slot)) : "";
  }

  /** As in {@code db01.orders_003}. */
  String describe(int slot) {
    return group.names().databases().get(database(slot)) + "." + table.name() + suffix(slot);
  }
}

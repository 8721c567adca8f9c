package io.dbrouter.internal.plan;

/** A column that tells the shard of a table's rows, at one place in a statement. */
record Key(TableUse table, String column) {
  @Override
  public String toString() {
    return table.table().name() + "." + column;
  }
}

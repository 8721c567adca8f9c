package io.dbrouter.internal.plan;

import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Dialect;
import java.util.function.Function;

/** Answers without a database: every table is where it is expected, and no transaction is open. */
public record AssumedCatalog(Dialect dialect, Function<String, KeyColumn> keyColumns)
    implements Catalog {
  @Override
  public KeyColumn knownKeyColumn(TableUse table, String column) {
    return keyColumns.apply(column);
  }

  @Override
  public KeyColumn keyColumn(TableUse table, String column, int likelyDatabase) {
    return keyColumns.apply(column);
  }

  @Override
  public boolean isOnlyInDefault(String table, int database) {
    return false;
  }

  @Override
  public boolean leadsElsewhere(String prefix, int database) {
    return false;
  }

  @Override
  public boolean isDefault(int database) {
    return database == 0;
  }

  @Override
  public int homeShard() {
    return Route.UNSET;
  }

  @Override
  public boolean inTransaction() {
    return false;
  }
}

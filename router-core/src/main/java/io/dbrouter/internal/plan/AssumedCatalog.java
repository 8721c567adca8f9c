package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.scope.Route;
import java.util.function.Function;

/**
 * Answers without a database: an unlisted table is only in the default one.
 *
 * @param defaultShard the shard that is the default database too, or -1
 */
public record AssumedCatalog(
    Dialect dialect,
    Function<String, KeyColumn> keyColumns,
    int defaultShard,
    boolean inTransaction)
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
    return !isDefault(database);
  }

  @Override
  public boolean leadsElsewhere(String prefix, int database) {
    return false;
  }

  @Override
  public boolean isDefault(int database) {
    return database == defaultShard;
  }

  @Override
  public int homeShard() {
    return Route.UNSET;
  }

  @Override
  public Periods periods() {
    return new AssumedPeriods();
  }
}

package io.dbrouter.benchmarks.shardingsphere;

import java.util.Collection;
import java.util.List;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;

/**
 * Chooses a database or a table by the key's remainder. Inline expressions cost several times more,
 * in Groovy.
 */
public final class Remainder implements StandardShardingAlgorithm<Long> {
  private static final List<String> DATABASES = List.of("db0", "db1");
  private static final List<String> TABLES =
      List.of("orders_000", "orders_001", "orders_002", "orders_003");

  @Override
  public String doSharding(Collection<String> targets, PreciseShardingValue<Long> key) {
    return targets.size() == DATABASES.size()
        ? DATABASES.get((int) (key.getValue() % 2))
        : TABLES.get((int) (key.getValue() / 2 % 4));
  }

  @Override
  public Collection<String> doSharding(Collection<String> targets, RangeShardingValue<Long> keys) {
    return targets;
  }
}

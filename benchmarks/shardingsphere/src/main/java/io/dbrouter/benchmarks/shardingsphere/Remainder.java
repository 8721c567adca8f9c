package io.dbrouter.benchmarks.shardingsphere;

import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;

/**
 * Chooses a database or a table by the key's remainder. Inline expressions cost several times more,
 * in Groovy.
 */
public final class Remainder implements StandardShardingAlgorithm<Long> {
  private static volatile List<String> databases = List.of();
  private static volatile List<String> tables = List.of();

  /** The two counts must differ. */
  static void divideInto(int dbCount, int tbCount) {
    databases = IntStream.range(0, dbCount).mapToObj(i -> "db" + i).toList();
    tables = IntStream.range(0, tbCount).mapToObj(i -> "orders_%03d".formatted(i)).toList();
  }

  @Override
  public String doSharding(Collection<String> targets, PreciseShardingValue<Long> key) {
    return targets.size() == databases.size()
        ? databases.get((int) (key.getValue() % databases.size()))
        : tables.get((int) (key.getValue() / databases.size() % tables.size()));
  }

  @Override
  public Collection<String> doSharding(Collection<String> targets, RangeShardingValue<Long> keys) {
    return targets;
  }
}

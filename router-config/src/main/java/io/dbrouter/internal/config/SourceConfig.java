package io.dbrouter.internal.config;

import com.zaxxer.hikari.HikariConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach one database or replica.
 *
 * @param name as in {@code db01} or {@code db01.replicas[0]}
 * @param hikari holds the URL and the account, also where another pool is used
 * @param type the class of that other pool, whose settings are in {@code pool}
 * @param bean the name of the application's own data source, which serves in place of a new pool
 */
public record SourceConfig(
    String name,
    HikariConfig hikari,
    @Nullable String type,
    Map<String, String> pool,
    @Nullable String bean,
    List<SourceConfig> replicas) {
  /** The names that the common pools give their limit on the wait for a connection. */
  public static final List<String> WAIT_SETTINGS =
      List.of("connectionTimeout", "maxWaitMillis", "maxWait", "checkoutTimeout");

  /** How long a caller waits for a replica's connection before it passes that replica over. */
  public static final Duration REPLICA_WAIT = Duration.ofSeconds(1);

  public String property() {
    return "db-router.datasources." + name;
  }

  public boolean isReplica() {
    return name.endsWith("]");
  }

  @Override
  public String toString() {
    return property(); // a password can hide in any of the values
  }
}

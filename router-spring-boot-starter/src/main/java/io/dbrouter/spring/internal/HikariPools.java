package io.dbrouter.spring.internal;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.jdbc.Pools;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Owns each database's pool, and its reserve, which opens only when it is first needed. */
public final class HikariPools implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(HikariPools.class);

  private final Map<String, Pools> pools = new LinkedHashMap<>();
  private final List<HikariDataSource> opened = new ArrayList<>();
  private final Map<String, String> unreachable = new LinkedHashMap<>();

  void open(Map<String, HikariConfig> configs, int reserveSize) {
    if (reserveSize < 1) {
      throw new Misconfiguration(
          "db-router.read-reserve is " + reserveSize + ".", "Set it to 1 or more.");
    }
    configs.forEach(HikariPools::checkDriver);
    configs.forEach(
        (name, config) ->
            pools.put(name, new Pools(main(name, config), reserve(config, reserveSize))));
    int most = configs.values().stream().mapToInt(HikariConfig::getMaximumPoolSize).sum();
    log.info(
        "{} pools can open up to {} connections, and {} more for reads across databases."
            + " Where databases share a server, check its limit.",
        configs.size(),
        most,
        configs.size() * reserveSize);
  }

  private static void checkDriver(String name, HikariConfig config) {
    try {
      if (config.getDriverClassName() == null) {
        DriverManager.getDriver(config.getJdbcUrl());
      }
    } catch (SQLException e) {
      throw new Misconfiguration(
          "No JDBC driver accepts db-router.datasources." + name + ".url.",
          "Correct the URL, or add the driver to the application.");
    }
  }

  private HikariDataSource main(String name, HikariConfig config) {
    try {
      return owned(new HikariDataSource(config));
    } catch (PoolInitializationException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      log.warn(
          "{} cannot be reached, so calls to it fail until it can: {}",
          name,
          withoutUrl(cause, config));
      unreachable.put(name, withoutUrl(cause, config));
      config.setInitializationFailTimeout(-1); // start empty, and keep trying
      return owned(new HikariDataSource(config));
    } catch (RuntimeException e) {
      throw new Misconfiguration(
          "The pool of db-router.datasources." + name + " cannot start: " + withoutUrl(e, config),
          "Correct its settings.");
    }
  }

  /** Some drivers quote the URL, which may hold a password. */
  private static String withoutUrl(Throwable error, HikariConfig config) {
    return String.valueOf(error.getMessage()).replace(config.getJdbcUrl(), "<url>");
  }

  private HikariDataSource reserve(HikariConfig config, int size) {
    HikariDataSource reserve = new HikariDataSource();
    config.copyStateTo(reserve);
    reserve.setPoolName(config.getPoolName() + "-reserve");
    reserve.setMaximumPoolSize(size);
    reserve.setMinimumIdle(0);
    reserve.setInitializationFailTimeout(-1);
    return owned(reserve);
  }

  private HikariDataSource owned(HikariDataSource pool) {
    opened.add(pool);
    return pool;
  }

  Map<String, Pools> byName() {
    return pools;
  }

  public Map<String, DataSource> mainPools() {
    Map<String, DataSource> main = new LinkedHashMap<>();
    pools.forEach((name, pair) -> main.put(name, pair.main()));
    return main;
  }

  /** Every pool, reserves too. */
  public List<HikariDataSource> all() {
    return List.copyOf(opened);
  }

  /** Why each database that failed at start-up did. */
  Map<String, String> unreachable() {
    return unreachable;
  }

  @Override
  public void close() {
    opened.forEach(HikariDataSource::close);
  }
}

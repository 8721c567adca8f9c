package io.dbrouter.spring.internal;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool.PoolInitializationException;
import io.dbrouter.internal.connection.Pools;
import io.dbrouter.internal.error.Misconfiguration;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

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
    Map<String, JdbcUrl> urls = new HashMap<>();
    configs.forEach((name, config) -> urls.put(name, checkedUrl(name, config)));
    configs.forEach(
        (name, config) ->
            pools.put(
                name,
                new Pools(
                    main(name, config, Objects.requireNonNull(urls.get(name))),
                    reserve(config, reserveSize))));
    int most = configs.values().stream().mapToInt(HikariConfig::getMaximumPoolSize).sum();
    log.info(
        "{} pools can open up to {} connections, and {} more for reads across databases."
            + " Where databases share a server, check its limit.",
        configs.size(),
        most,
        configs.size() * reserveSize);
  }

  /** Finds the URL's driver, and takes a URL with a password out of the pool's sight. */
  private static JdbcUrl checkedUrl(String name, HikariConfig config) {
    JdbcUrl url = new JdbcUrl(name, config.getJdbcUrl());
    String driverClass = config.getDriverClassName();
    Driver driver =
        url.driverAmong(
            driverClass == null
                ? DriverManager.drivers()
                : Stream.of(
                    BeanUtils.instantiateClass(
                        ClassUtils.resolveClassName(driverClass, null), Driver.class)));
    if (url.holdsSecret()
        && config.getDataSourceClassName() == null
        && config.getDataSourceJNDI() == null) {
      DiscreetDataSource source = new DiscreetDataSource(url, driver);
      source.setConnectionProperties(config.getDataSourceProperties());
      source.setPassword(config.getPassword());
      config.setDataSource(source);
      config.setJdbcUrl(url.toString());
    }
    return url;
  }

  private HikariDataSource main(String name, HikariConfig config, JdbcUrl url) {
    try {
      return owned(new HikariDataSource(config));
    } catch (PoolInitializationException e) {
      if (e.getCause() instanceof Misconfiguration badUrl) {
        throw badUrl;
      }
      String why = url.masked(Objects.requireNonNullElse(e.getCause(), e));
      log.warn("{} cannot be reached, so calls to it fail until it can: {}", name, why);
      unreachable.put(name, why);
      config.setInitializationFailTimeout(-1); // start empty, and keep trying
      return owned(new HikariDataSource(config));
    } catch (RuntimeException e) {
      throw new Misconfiguration(
          "The pool of db-router.datasources." + name + " cannot start: " + url.masked(e),
          "Correct its settings.");
    }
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

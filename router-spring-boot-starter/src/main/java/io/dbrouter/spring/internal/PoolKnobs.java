package io.dbrouter.spring.internal;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariDataSource;
import io.dbrouter.internal.config.SourceConfig;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;

/** The few settings that all pools have, under the names that the common ones give them. */
final class PoolKnobs {
  static final List<String> SIZE =
      List.of("maximumPoolSize", "maxActive", "maxTotal", "maxPoolSize");
  static final List<String> LEAST_SIZE =
      List.of("minIdle", "initialSize", "minPoolSize", "initialPoolSize");
  static final List<String> WAIT_MILLIS = SourceConfig.WAIT_SETTINGS;
  static final Duration USUAL_WAIT = Duration.ofSeconds(30);

  private static final Logger log = LoggerFactory.getLogger(PoolKnobs.class);
  private static final int HIKARI_SIZE = 10;

  private PoolKnobs() {}

  /** Empty for a data source that does not tell, or has no limit. */
  static Optional<Integer> size(DataSource pool) {
    // Some versions of HikariCP choose their default only when they start.
    return get(pool, SIZE)
        .map(Number::intValue)
        .or(
            () ->
                Optional.of(HIKARI_SIZE).filter(unused -> inner(pool) instanceof HikariDataSource));
  }

  /** The first of these settings that is positive. */
  static Optional<Number> get(DataSource pool, List<String> names) {
    BeanWrapper bean = new BeanWrapperImpl(inner(pool));
    return names.stream()
        .filter(bean::isReadableProperty)
        .map(bean::getPropertyValue)
        .filter(value -> value instanceof Number number && number.longValue() > 0)
        .map(Number.class::cast)
        .findFirst();
  }

  /** The pool itself, without the wrappers that Spring knows. */
  static DataSource inner(DataSource pool) {
    if (pool instanceof HikariDataSource) {
      return pool; // and needs no spring-jdbc, which the tool lacks
    } else if (pool instanceof DelegatingDataSource wrapper
        && wrapper.getTargetDataSource() != null) {
      return inner(wrapper.getTargetDataSource());
    }
    return requireNonNullElse(DataSourceUnwrapper.unwrap(pool, HikariDataSource.class), pool);
  }

  /** Sets those that the pool has. */
  static void set(DataSource pool, List<String> names, long value) {
    BeanWrapper bean = new BeanWrapperImpl(pool);
    names.stream()
        .filter(
            name -> bean.isWritableProperty(name) && bean.getPropertyType(name) != Duration.class)
        .forEach(name -> bean.setPropertyValue(name, value));
  }

  /** Not every pool is AutoCloseable. */
  static void close(DataSource pool) {
    Method close = ClassUtils.getMethodIfAvailable(pool.getClass(), "close");
    if (close != null) {
      try {
        close.invoke(pool);
      } catch (ReflectiveOperationException e) {
        log.warn("A pool cannot be closed.", e);
      }
    }
  }
}

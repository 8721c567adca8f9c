package io.dbrouter.spring.internal;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import io.dbrouter.internal.error.Misconfiguration;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.util.ClassUtils;

/** Makes the pools of a database whose {@code type} is not HikariCP. */
final class OtherPool {
  private final SourceConfig source;
  private final Class<? extends DataSource> type;
  private final String driverClass;

  OtherPool(SourceConfig source) {
    this.source = source;
    try {
      this.type =
          ClassUtils.forName(requireNonNull(source.type()), null).asSubclass(DataSource.class);
    } catch (ClassNotFoundException | ClassCastException e) {
      throw new Misconfiguration(
          source.property()
              + ".type is "
              + source.type()
              + ", which is no DataSource on the class path.",
          "Correct it, or add that pool to the application.");
    }
    JdbcUrl url = new JdbcUrl(source.name(), source.hikari().getJdbcUrl());
    if (url.holdsSecret()) {
      throw new Misconfiguration(
          source.property()
              + ".url holds a password, which "
              + type.getSimpleName()
              + " would write to the log.",
          "Move it to the property 'password', or to the pool's connection properties.");
    }
    this.driverClass = url.driver(source.hikari().getDriverClassName()).getClass().getName();
  }

  DataSource main() {
    HikariConfig account = source.hikari();
    DataSource pool =
        DataSourceBuilder.create()
            .type(type)
            .url(account.getJdbcUrl())
            .driverClassName(driverClass)
            .username(account.getUsername())
            .password(account.getPassword())
            .build();
    // Some pools would wait for ever, also for a database that is down.
    PoolKnobs.set(pool, PoolKnobs.WAIT_MILLIS, PoolKnobs.USUAL_WAIT.toMillis());
    String prefix = source.property() + ".pool";
    Map<String, String> settings = new HashMap<>();
    source.pool().forEach((name, value) -> settings.put(prefix + "." + name, value));
    StrictBinder.bind(
        new Binder(new MapConfigurationPropertySource(settings)),
        prefix,
        Bindable.ofInstance(pool));
    if (source.isReplica()) {
      PoolKnobs.set(pool, PoolKnobs.WAIT_MILLIS, SourceConfig.REPLICA_WAIT.toMillis());
    }
    return pool;
  }

  DataSource reserve(int size) {
    DataSource pool = main();
    PoolKnobs.set(pool, PoolKnobs.LEAST_SIZE, 0);
    PoolKnobs.set(pool, PoolKnobs.SIZE, size);
    return pool;
  }
}

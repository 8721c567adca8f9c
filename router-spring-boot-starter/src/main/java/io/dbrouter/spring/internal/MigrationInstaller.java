package io.dbrouter.spring.internal;

import io.dbrouter.internal.engine.Engine;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.migration.Migrations;
import java.sql.SQLException;
import java.util.Set;
import java.util.function.Predicate;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.InstantiationAwareBeanPostProcessor;
import org.springframework.core.env.Environment;

/** Makes the beans that change the schema reach every physical table, or refuse listed tables. */
public final class MigrationInstaller implements InstantiationAwareBeanPostProcessor {
  private static final String FLYWAY = "org.flywaydb.core.Flyway";
  private static final String LIQUIBASE = "liquibase.integration.spring.SpringLiquibase";
  private static final Set<String> SCRIPT_RUNNERS =
      Set.of(
          "org.springframework.boot.jdbc.init.DataSourceScriptDatabaseInitializer",
          "org.springframework.jdbc.datasource.init.DataSourceInitializer");

  private final ObjectProvider<RunningRouter> router;
  private final Environment environment;

  public MigrationInstaller(ObjectProvider<RunningRouter> router, Environment environment) {
    this.router = router;
    this.environment = environment;
  }

  @Override
  public @Nullable Object postProcessBeforeInstantiation(Class<?> type, String name) {
    if (is(type, FLYWAY::equals)
        && name.equals("flyway")
        && environment.containsProperty("spring.flyway.user")
        && !environment.containsProperty("spring.flyway.url")) {
      throw new Misconfiguration(
          "spring.flyway.user is set, but migrations run with the accounts in db-router.datasources.",
          "Remove it. To migrate with other accounts, start one instance with those in db-router.datasources.");
    }
    return null;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    try {
      if (is(bean.getClass(), FLYWAY::equals) && listsTables()) {
        warnOfSchema();
        return FlywayAdapter.adapt(bean, router.getObject().engine(), name.equals("flyway"));
      } else if (is(bean.getClass(), LIQUIBASE::equals) && listsTables()) {
        replaceDataSource(
            bean,
            own ->
                guarded(
                    router.getObject().engine(),
                    own,
                    name.equals("liquibase"),
                    "Liquibase cannot resume a change that stops between two databases. Change listed tables with Flyway, or with db-router.schema."));
      } else if (is(bean.getClass(), SCRIPT_RUNNERS::contains) && listsTables()) {
        Engine engine = router.getObject().engine();
        replaceDataSource(
            bean,
            own -> engine.dataSource().isBehind(own) ? engine.migrations().reachingAll() : own);
      }
      return bean;
    } catch (SQLException e) {
      throw new Misconfiguration(
          "The bean " + name + " cannot be prepared for the shards: " + e.getMessage(),
          "Make every database reachable, and start again.",
          e);
    }
  }

  private void warnOfSchema() {
    if (!environment.getProperty("db-router.schema", "").isBlank()) {
      LoggerFactory.getLogger(MigrationInstaller.class)
          .warn(
              "db-router.schema is set beside Flyway. It runs first, and creates missing tables without the later migrations. Remove it.");
    }
  }

  /** Without a list, nothing tells which tables are sharded. */
  private boolean listsTables() {
    return !router.getObject().engine().topology().listsNone();
  }

  /**
   * Boot's own bean is the application's only one. Beans of the user's may serve one database each.
   */
  static DataSource guarded(Engine engine, DataSource own, boolean isBoots, String remedy)
      throws SQLException {
    return engine.databases().distinct().size() > 1
            && (engine.dataSource().isBehind(own) || (isBoots && Migrations.leadsToShard(own)))
        ? engine.migrations().refusingListed(own, remedy)
        : own;
  }

  private interface Replacement {
    DataSource of(DataSource own) throws SQLException;
  }

  /** These classes have the same field, and Boot's has no setter. */
  private static void replaceDataSource(Object bean, Replacement replacement) throws SQLException {
    DirectFieldAccessor fields = new DirectFieldAccessor(bean);
    if (fields.getPropertyValue("dataSource") instanceof DataSource own) {
      fields.setPropertyValue("dataSource", replacement.of(own));
    }
  }

  /** By name, since the classes are optional. */
  private static boolean is(@Nullable Class<?> type, Predicate<String> name) {
    return type != null && (name.test(type.getName()) || is(type.getSuperclass(), name));
  }
}

package io.dbrouter.spring.internal;

import com.zaxxer.hikari.HikariConfig;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.Topology;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.util.ClassUtils;

/** Gives each shard an embedded database, where a test asks for one in place of the real one. */
final class TestDatabases {
  private static final String BOOTS = "TestDatabaseAutoConfiguration";

  private TestDatabases() {}

  /** By the rules of {@code @AutoConfigureTestDatabase}. */
  static boolean areWanted(ConfigurableApplicationContext context) {
    if (Stream.of(context.getBeanDefinitionNames()).noneMatch(name -> name.endsWith("." + BOOTS))) {
      return false;
    }
    ConfigurableEnvironment environment = context.getEnvironment();
    String replace = environment.getProperty("spring.test.database.replace", "NON_TEST");
    return replace.equalsIgnoreCase("NON_TEST")
        ? environment.getPropertySources().stream().noneMatch(TestDatabases::namesTestDatabase)
        : !replace.equalsIgnoreCase("NONE");
  }

  /** By {@code @DynamicPropertySource}, or with a URL of Testcontainers. */
  private static boolean namesTestDatabase(PropertySource<?> source) {
    return source instanceof EnumerablePropertySource<?> known
        && Stream.of(known.getPropertyNames())
            .filter(name -> name.matches("db-router\\.datasources\\..*\\.url"))
            .anyMatch(
                name ->
                    source.getClass().getSimpleName().equals("DynamicValuesPropertySource")
                        || String.valueOf(source.getProperty(name)).startsWith("jdbc:tc:"));
  }

  /** Whether Boot has put its one embedded database in this bean's place. */
  static boolean hasReplaced(BeanDefinition definition) {
    return String.valueOf(definition.getBeanClassName()).contains(BOOTS);
  }

  static List<SourceConfig> of(Topology topology, RouterProperties properties) {
    if (!ClassUtils.isPresent("org.h2.Driver", null)) {
      throw new Misconfiguration(
          "This test asks for embedded databases, and H2 is not on the class path.",
          "Add com.h2database:h2, or use the real databases with @AutoConfigureTestDatabase(replace = NONE).");
    }
    String mode = mode(properties);
    return Stream.concat(
            topology.databases().stream(), Stream.ofNullable(properties.defaultDatasource()))
        .distinct()
        .map(
            name -> {
              HikariConfig pool = new HikariConfig();
              pool.setPoolName("db-router-" + name);
              pool.setJdbcUrl("jdbc:h2:mem:" + name + "-" + UUID.randomUUID() + mode);
              pool.setUsername("sa");
              return new SourceConfig(name, pool, null, Map.of(), null, List.of());
            })
        .toList();
  }

  /** H2 then takes most of the SQL that is written for the real databases. */
  private static String mode(RouterProperties properties) {
    String urls =
        Stream.ofNullable(properties.datasources())
            .flatMap(sources -> sources.values().stream())
            .map(RouterProperties.SourceProperties::url)
            .toList()
            .toString();
    if (urls.matches("(?is).*(:mysql:|:mariadb:|MODE=MySQL).*")) {
      return ";MODE=MySQL;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE";
    }
    return urls.matches("(?is).*(:postgresql:|MODE=PostgreSQL).*")
        ? ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH"
        : "";
  }
}

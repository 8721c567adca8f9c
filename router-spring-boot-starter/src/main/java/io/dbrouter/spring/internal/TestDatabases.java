package io.dbrouter.spring.internal;

import com.zaxxer.hikari.HikariConfig;
import io.dbrouter.internal.config.RouterConfig;
import io.dbrouter.internal.config.RouterProperties;
import io.dbrouter.internal.config.SourceConfig;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Gives each shard an embedded database, where a test asks for one in place of the real one. */
final class TestDatabases {
  private static final String BOOTS = "TestDatabaseAutoConfiguration";

  /** Boot names a test's bootstrapper in a property. */
  private static final String PLUS_SLICE =
      "com.baomidou.mybatisplus.test.autoconfigure.MybatisPlusTestContextBootstrapper";

  private TestDatabases() {}

  /** The databases to open, by the rules of {@code @AutoConfigureTestDatabase}. */
  static List<SourceConfig> orConfigured(
      RouterConfig config, Topology topology, ConfigurableApplicationContext context) {
    Environment environment = context.getEnvironment();
    String replace = environment.getProperty("spring.test.database.replace", "NON_TEST");
    if (replace.equalsIgnoreCase("NONE") || !isAsked(context)) {
      return config.sources(topology);
    }
    Predicate<String> ofTest = name -> isTestDatabase(name, environment);
    if (!replace.matches("(?i)non.?test")
        || names(topology, config.properties()).noneMatch(ofTest)) {
      return embedded(topology, config.properties());
    }
    return config.sources(topology).stream().map(source -> confined(source, ofTest)).toList();
  }

  private static boolean isAsked(ConfigurableApplicationContext context) {
    // MyBatis-Plus asks with Boot 3's annotation, which is silently dropped on Boot 4.
    return context.getEnvironment().containsProperty(PLUS_SLICE)
        || Stream.of(context.getBeanDefinitionNames()).anyMatch(name -> name.endsWith("." + BOOTS));
  }

  /** A test that brings its own databases must not reach the application's real ones. */
  private static SourceConfig confined(SourceConfig source, Predicate<String> ofTest) {
    if (!ofTest.test(source.name())) {
      throw new Misconfiguration(
          "This test brings its own databases, but none for " + source.property() + ".",
          "Set that url in the test too, or use the configured one with @AutoConfigureTestDatabase(replace = NONE).");
    }
    return new SourceConfig(
        source.name(),
        source.hikari(),
        source.type(),
        source.pool(),
        source.bean(),
        source.replicas().stream().filter(replica -> ofTest.test(replica.name())).toList());
  }

  /** By {@code @DynamicPropertySource}, or with a URL of Testcontainers. */
  private static boolean isTestDatabase(String name, Environment environment) {
    ConfigurationPropertyName url =
        ConfigurationPropertyName.adapt("db-router.datasources." + name + ".url", '.');
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      ConfigurationProperty found = source.getConfigurationProperty(url);
      if (found != null) {
        Object origin = source.getUnderlyingSource();
        return (origin != null
                && origin.getClass().getSimpleName().equals("DynamicValuesPropertySource"))
            || String.valueOf(found.getValue()).startsWith("jdbc:tc:");
      }
    }
    return false;
  }

  private static Stream<String> names(Topology topology, RouterProperties properties) {
    return Stream.concat(
            topology.databases().stream(), Stream.ofNullable(properties.defaultDatasource()))
        .distinct();
  }

  /** Whether Boot has put its one embedded database in this bean's place. */
  static boolean hasReplaced(BeanDefinition definition) {
    return String.valueOf(definition.getBeanClassName()).contains(BOOTS);
  }

  private static List<SourceConfig> embedded(Topology topology, RouterProperties properties) {
    if (!ClassUtils.isPresent("org.h2.Driver", null)) {
      throw new Misconfiguration(
          "This test asks for embedded databases, and H2 is not on the class path.",
          "Add com.h2database:h2, or use the real databases with @AutoConfigureTestDatabase(replace = NONE).");
    }
    String mode = mode(properties);
    return names(topology, properties)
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
        Stream.concat(
                Stream.ofNullable(properties.datasourceDefaults()),
                Stream.ofNullable(properties.datasources())
                    .flatMap(sources -> sources.values().stream()))
            .map(source -> source.url() + " " + source.driverClassName())
            .toList()
            .toString();
    if (urls.matches("(?is).*([:.]mysql[:.]|[:.]mariadb[:.]|MODE=MySQL).*")) {
      return ";MODE=MySQL;DATABASE_TO_LOWER=TRUE;CASE_INSENSITIVE_IDENTIFIERS=TRUE";
    }
    return urls.matches("(?is).*([:.]postgresql[:.]|MODE=PostgreSQL).*")
        ? ";MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DEFAULT_NULL_ORDERING=HIGH"
        : "";
  }
}

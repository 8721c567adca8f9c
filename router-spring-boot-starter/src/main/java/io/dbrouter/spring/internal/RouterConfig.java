package io.dbrouter.spring.internal;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.zaxxer.hikari.HikariConfig;
import io.dbrouter.HashStrategy;
import io.dbrouter.internal.connection.Databases;
import io.dbrouter.internal.engine.Settings;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.Hashes;
import io.dbrouter.internal.placement.KeyCase;
import io.dbrouter.internal.placement.Layout;
import io.dbrouter.internal.placement.Names;
import io.dbrouter.internal.placement.Placement;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.placement.TopologyBuilder;
import io.dbrouter.spring.internal.RouterProperties.SourceProperties;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.Environment;

/**
 * Reads the {@code db-router} properties, and checks them. No message holds a URL or a password.
 */
public final class RouterConfig {
  private static final Logger log = LoggerFactory.getLogger(RouterConfig.class);
  private static final String PREFIX = "db-router";

  private final Binder binder;
  private final RouterProperties properties;

  private RouterConfig(Binder binder) {
    this.binder = binder;
    this.properties = bindStrictly(PREFIX, Bindable.of(RouterProperties.class));
  }

  public static RouterConfig bind(Environment environment) {
    return new RouterConfig(Binder.get(environment));
  }

  public RouterProperties properties() {
    return properties;
  }

  /**
   * Boot's own report would print a mistyped password's value, so its exception is not passed on.
   */
  private <T> T bindStrictly(String name, Bindable<T> target) {
    try {
      return binder.bindOrCreate(
          ConfigurationPropertyName.adapt(name, '.'),
          target,
          new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
    } catch (BindException e) {
      if (e.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
        for (ConfigurationProperty each : unbound.getUnboundProperties()) {
          if (each.getValue().equals("")) {
            throw withoutValue(each.getName());
          }
        }
        throw new Misconfiguration(
            "There is no such property: "
                + unbound.getUnboundProperties().stream()
                    .map(each -> printable(each.getName()))
                    .collect(joining(", "))
                + ".",
            "Correct the name or its indentation; docs/configuration.md lists all properties.");
      }
      String property = printable(e.getName());
      boolean plain = !property.contains("datasource") || property.contains(".hikari");
      throw new Misconfiguration(
          property
              + " has a value that does not fit"
              + (plain ? ": " + NestedExceptionUtils.getMostSpecificCause(e).getMessage() : "")
              + ".",
          "Correct it; docs/configuration.md shows the form of each property.");
    }
  }

  /** YAML reads {@code { password: a,b }} as a password, and a property b that has no value. */
  private static Misconfiguration withoutValue(ConfigurationPropertyName name) {
    return name.toString().startsWith(PREFIX + ".datasource") && name.getNumberOfElements() > 2
        ? new Misconfiguration(
            printable(name.getParent())
                + " has an entry with no value. It is not shown, since it may be part of a password.",
            "Give it a value or remove it. Put a space after each colon, and quotes around a value with a comma.")
        : new Misconfiguration(printable(name) + " has no value.", "Give it one, or remove it.");
  }

  /** YAML reads {@code password:a}, which lacks a space, as one name. */
  private static String printable(ConfigurationPropertyName name) {
    return name.toString().replaceFirst("(?is)(password|url|jdbc).+", "$1...");
  }

  /** The hashes that these properties can choose from. */
  public List<HashStrategy> hashes(Collection<HashStrategy> own, @Nullable ClassLoader loader) {
    Long multiplier = properties.fibonacciMultiplier();
    if (multiplier == null) {
      return Hashes.all(Hashes.FIBONACCI_MULTIPLIER, own, loader);
    }
    boolean used =
        properties.hash().equalsIgnoreCase(Hashes.FIBONACCI)
            || groups().values().stream()
                .anyMatch(group -> Hashes.FIBONACCI.equalsIgnoreCase(group.hash()));
    if (!used || multiplier < Integer.MIN_VALUE || multiplier >= 1L << 32) {
      throw new Misconfiguration(
          "db-router.fibonacci-multiplier is "
              + multiplier
              + ", with the hash '"
              + properties.hash()
              + "'.",
          "Set it only with db-router.hash: fibonacci, and to a 32-bit number.");
    }
    return Hashes.all(multiplier.intValue(), own, loader);
  }

  public Settings settings(Collection<HashStrategy> own, @Nullable ClassLoader loader) {
    Layout layout =
        new Layout(
            required("db-count", properties.dbCount()), required("tb-count", properties.tbCount()));
    List<HashStrategy> hashes = hashes(own, loader);
    Placement main =
        new Placement(
            layout,
            Hashes.named(properties.hash(), hashes),
            Objects.requireNonNullElse(properties.keyCase(), KeyCase.EXACT));
    TopologyBuilder topology = new TopologyBuilder();
    groups()
        .forEach(
            (name, group) ->
                topology.add(
                    new TopologyBuilder.GroupEntry(
                        name,
                        group.dbCount(),
                        group.tbCount(),
                        group.hash(),
                        group.tableSuffixPattern())));
    if (properties.tables() != null) {
      properties.tables().forEach((name, table) -> topology.add(entry(name, table)));
    }
    return new Settings(
        topology.build(main, properties.databasePattern(), properties.tableSuffixPattern(), hashes),
        Objects.requireNonNullElse(properties.key(), ""),
        properties.defaultDatasource(),
        properties.keyCase() != null,
        properties.layoutRecord() ? within("layout-trust", properties.layoutTrust(), "3s") : null,
        properties.keyless(),
        within("across-lock-timeout", properties.acrossLockTimeout(), "10s"),
        properties.gatherLimit());
  }

  private Map<String, RouterProperties.GroupProperties> groups() {
    return Objects.requireNonNullElse(properties.groups(), Map.of());
  }

  /** The names of the groups, for those who need them before the router starts. */
  public static Set<String> groupNames(Environment environment) {
    return Binder.get(environment)
        .bind(PREFIX + ".groups", Bindable.mapOf(String.class, Object.class))
        .orElseGet(Map::of)
        .keySet();
  }

  private static TopologyBuilder.TableEntry entry(
      String name, RouterProperties.TableProperties table) {
    RouterProperties.PeriodProperties period = table.period();
    return new TopologyBuilder.TableEntry(
        name,
        table.column(),
        table.split(),
        table.group(),
        Objects.requireNonNullElse(table.also(), List.of()),
        table.broadcast(),
        period == null
            ? null
            : new TopologyBuilder.PeriodEntry(
                period.column(), period.unit(), period.zone(), period.back()));
  }

  private static Duration within(String name, Duration time, String example) {
    if (time.toMillis() < 100 || time.toSeconds() > 600) {
      throw new Misconfiguration(
          PREFIX + "." + name + " is " + time.toMillis() + "ms.",
          "Set it to between 100ms and 10m, as in " + example + ".");
    }
    return time;
  }

  private static int required(String name, @Nullable Integer count) {
    if (count == null) {
      throw new Misconfiguration(
          PREFIX + "." + name + " is missing.",
          "Set it, or turn the router off with db-router.enabled: false.");
    }
    return count;
  }

  /** The pool settings of each database in use, shards first. */
  public Map<String, HikariConfig> pools(Topology topology) {
    try {
      return pools(topology.widest().names());
    } catch (Misconfiguration e) {
      throw e.inGroup(topology.widest().name());
    }
  }

  private Map<String, HikariConfig> pools(Names names) {
    Map<String, SourceProperties> sources =
        Objects.requireNonNullElse(properties.datasources(), Map.of());
    Map<String, HikariConfig> pools = new LinkedHashMap<>();
    Map<List<Object>, String> identities = new HashMap<>();
    for (String name :
        Databases.usedNames(names, properties.defaultDatasource(), sources.keySet())) {
      HikariConfig pool = pool(name, requireNonNull(sources.get(name)));
      String twin = identities.putIfAbsent(identity(pool), name);
      if (twin != null) {
        throw new Misconfiguration(
            "db-router.datasources." + name + ".url names the same database as " + twin + ".",
            "Give each its own database. To keep unlisted tables in a shard, name that shard in db-router.default-datasource.");
      }
      pools.put(name, pool);
    }
    sources.keySet().stream()
        .filter(name -> !pools.containsKey(name))
        .forEach(
            name ->
                log.warn(
                    "db-router.datasources.{} is unused: it is neither a shard nor the default-datasource.",
                    name));
    return pools;
  }

  /** What tells databases apart. Of a URL's options, only one that chooses a schema does. */
  private static List<Object> identity(HikariConfig pool) {
    List<String> parts = List.of(pool.getJdbcUrl().split("[?;&]", -1));
    List<String> schemas =
        parts.stream()
            .skip(1)
            .filter(option -> option.matches("(?is).*(schema|search_path|dbname).*"))
            .toList();
    return Arrays.asList(parts.get(0), schemas, pool.getCatalog(), pool.getSchema());
  }

  private HikariConfig pool(String name, SourceProperties source) {
    String property = PREFIX + ".datasources." + name;
    HikariConfig pool = new HikariConfig();
    if (properties.datasourceDefaults() != null) {
      apply(PREFIX + ".datasource-defaults", properties.datasourceDefaults(), pool);
    }
    String sharedName = Objects.requireNonNullElse(pool.getPoolName(), PREFIX);
    pool.setPoolName(sharedName + "-" + name);
    apply(property, source, pool);
    if (pool.getJdbcUrl() == null || pool.getJdbcUrl().isBlank()) {
      throw new Misconfiguration(
          property + ".url is missing.", "Set it to the database's JDBC URL.");
    }
    return pool;
  }

  private void apply(String property, SourceProperties source, HikariConfig pool) {
    checkResolved(property + ".url", source.url()).ifPresent(pool::setJdbcUrl);
    checkResolved(property + ".username", source.username()).ifPresent(pool::setUsername);
    checkResolved(property + ".password", source.password()).ifPresent(pool::setPassword);
    if (source.driverClassName() != null) {
      try {
        pool.setDriverClassName(source.driverClassName());
      } catch (RuntimeException e) {
        throw new Misconfiguration(
            property + ".driver-class-name cannot be loaded.",
            "Correct it, or add the driver to the application.",
            e);
      }
    }
    bindStrictly(property + ".hikari", Bindable.ofInstance(pool));
  }

  /** Boot leaves a placeholder that nothing fills as it is. */
  private static Optional<String> checkResolved(String property, @Nullable String value) {
    Matcher placeholder = Pattern.compile("\\$\\{[A-Z][A-Z0-9_]*}").matcher(String.valueOf(value));
    if (placeholder.find()) {
      throw new Misconfiguration(
          property + " holds " + placeholder.group() + ", which is not set.",
          "Set that environment variable.");
    }
    return Optional.ofNullable(value);
  }
}

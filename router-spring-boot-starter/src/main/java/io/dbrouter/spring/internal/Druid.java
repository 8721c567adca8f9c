package io.dbrouter.spring.internal;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.config.SourceConfig;
import io.dbrouter.internal.error.Misconfiguration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** What only Druid's pools need. It goes by names, so that nobody else needs Druid's jar. */
final class Druid {
  private static final String POOL = "com.alibaba.druid.pool.DruidDataSource";
  private static final String FILTER = "com.alibaba.druid.filter.Filter";
  private static final String WALL = "com.alibaba.druid.wall.WallFilter";

  /** The settings under which the SQL firewall lets the router's own statements pass. */
  private static final Map<String, Boolean> WALL_NEEDS =
      new TreeMap<>(
          Map.of(
              "limitZeroAllow",
              true,
              "selectWhereAlwayTrueCheck",
              false,
              "selectUnionCheck",
              false));

  private Druid() {}

  /** Druid's starter makes filters as beans, and gives them only to a pool of its own. */
  static void addFilters(DataSource pool, ListableBeanFactory beans) {
    if (is(pool, POOL)) {
      Class<?> filter = ClassUtils.resolveClassName(FILTER, pool.getClass().getClassLoader());
      new BeanWrapperImpl(pool)
          .setPropertyValue("proxyFilters", beans.getBeanProvider(filter).orderedStream().toList());
    }
  }

  /** A firewall would otherwise stop the router later, in the middle of some call. */
  static void checkWall(SourceConfig source, DataSource pool) {
    if (!is(pool, POOL)) {
      return;
    }
    for (Object filter : (List<?>) requireNonNull(get(pool, "proxyFilters"))) {
      if (!is(filter, WALL) || Boolean.FALSE.equals(get(filter, "throwException"))) {
        continue;
      }
      // Its parser knows only MySQL's way to create a temporary table.
      boolean isMySql = String.valueOf(get(pool, "url")).matches("(?s).*:(mysql|mariadb):.*");
      List<String> missing =
          isMySql ? missingSettings(get(filter, "config")) : List.of("throw-exception: false");
      if (!missing.isEmpty()) {
        throw new Misconfiguration(
            "Druid's wall filter on "
                + source.property()
                + " would reject statements that the router sends.",
            "Remove that filter, or set enabled: true, "
                + String.join(", ", missing)
                + " under spring.datasource.druid.filter.wall. Without Druid's starter, set the same on a WallFilter bean.");
      }
    }
  }

  /** A filter with the default settings has no {@code config} until its pool starts. */
  private static List<String> missingSettings(@Nullable Object config) {
    return WALL_NEEDS.entrySet().stream()
        .filter(need -> config == null || !need.getValue().equals(get(config, need.getKey())))
        .map(
            need ->
                "config."
                    + need.getKey().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT)
                    + ": "
                    + need.getValue())
        .toList();
  }

  private static @Nullable Object get(Object bean, String property) {
    return new BeanWrapperImpl(bean).getPropertyValue(property);
  }

  private static boolean is(Object object, String className) {
    return Stream.<Class<?>>iterate(object.getClass(), Objects::nonNull, Class::getSuperclass)
        .anyMatch(type -> type.getName().equals(className));
  }
}

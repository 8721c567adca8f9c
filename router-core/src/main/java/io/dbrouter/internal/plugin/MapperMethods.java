package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.key.KeyRule;
import io.dbrouter.internal.key.KeyRules;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.ibatis.io.Resources;
import org.apache.ibatis.mapping.MappedStatement;
import org.jspecify.annotations.Nullable;

/**
 * The mapper methods behind one MyBatis statement.
 *
 * @param rules one for each routed method of the statement's name; overloads share a statement
 */
record MapperMethods(List<KeyRule> rules, boolean allShards) {
  /** What PageHelper and MyBatis-Plus append to a statement's name for its count. */
  private static final Pattern COUNT_SUFFIX = Pattern.compile("(_COUNT|_mpCount)$");

  static MapperMethods of(MappedStatement statement, KeyRules keyRules) {
    String id = statement.getId();
    int dot = id.lastIndexOf('.');
    try {
      Class<?> mapper = Resources.classForName(id.substring(0, Math.max(dot, 0)));
      List<Method> own = named(mapper, id.substring(dot + 1));
      List<Method> methods =
          own.isEmpty()
              ? named(mapper, COUNT_SUFFIX.matcher(id.substring(dot + 1)).replaceFirst(""))
              : own;
      long allShards =
          methods.stream().filter(method -> keyRules.demands(mapper, method).allShards()).count();
      if (allShards > 0 && allShards < methods.size()) {
        throw new Misconfiguration(
            id + " has overloads with and without @AllShards, which share one statement.",
            "Give them different names.");
      }
      return new MapperMethods(
          methods.stream()
              .map(method -> keyRules.demands(mapper, method).rule())
              .filter(Objects::nonNull)
              .toList(),
          allShards > 0);
    } catch (ClassNotFoundException namespaceOnly) {
      return new MapperMethods(List.of(), false);
    }
  }

  private static List<Method> named(Class<?> mapper, String name) {
    return Stream.of(mapper.getMethods())
        .filter(method -> method.getName().equals(name) && !method.isDefault())
        .toList();
  }

  /** Whether the rule is that of one of these methods, and not of a service that calls them. */
  boolean has(KeyRule rule) {
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).method().equals(rule.method())) {
        return true;
      }
    }
    return false;
  }

  boolean areRouted() {
    return !rules.isEmpty();
  }

  /**
   * The route of a call. The aspect has set it already, unless the call came past it: from a
   * default method, from {@code SqlSession.getMapper}, or with no Spring at all.
   */
  Route route(@Nullable Object parameter, Routes routes) {
    if (allShards) {
      return Route.ALL;
    }
    for (int i = 0; i < rules.size(); i++) {
      Route known = routes.keyOf(rules.get(i).method());
      if (known != null) {
        return known;
      }
    }
    for (KeyRule rule : rules) {
      var args = rule.argumentsOf(parameter);
      List<String> keys = args != null && rule.hasManyKeys() ? rule.keysOf(args) : null;
      if (keys != null) {
        return routes.toKeys(keys, rule);
      }
      String key = args == null || rule.hasManyKeys() ? null : rule.keyOf(args);
      if (key != null) {
        return routes.toKey(key, rule);
      }
    }
    return routes.enclosing();
  }
}

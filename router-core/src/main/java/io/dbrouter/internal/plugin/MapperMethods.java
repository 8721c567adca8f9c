package io.dbrouter.internal.plugin;

import io.dbrouter.internal.key.KeyRule;
import io.dbrouter.internal.key.KeyRules;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.ibatis.io.Resources;
import org.apache.ibatis.mapping.MappedStatement;
import org.jspecify.annotations.Nullable;

/**
 * The mapper methods behind one MyBatis statement.
 *
 * @param rules one for each routed method of the statement's name; overloads share a statement
 */
record MapperMethods(List<KeyRule> rules) {
  static MapperMethods of(MappedStatement statement, KeyRules keyRules) {
    String id = statement.getId();
    int dot = id.lastIndexOf('.');
    try {
      Class<?> mapper = Resources.classForName(id.substring(0, Math.max(dot, 0)));
      return new MapperMethods(
          Stream.of(mapper.getMethods())
              .filter(
                  method -> method.getName().equals(id.substring(dot + 1)) && !method.isDefault())
              .map(method -> keyRules.find(mapper, method))
              .filter(Objects::nonNull)
              .toList());
    } catch (ClassNotFoundException namespaceOnly) {
      return new MapperMethods(List.of());
    }
  }

  boolean areRouted() {
    return !rules.isEmpty();
  }

  /**
   * The route of a call. The aspect has set it already, unless the call came past it: from a
   * default method, from {@code SqlSession.getMapper}, or with no Spring at all.
   */
  Route route(@Nullable Object parameter, Routes routes) {
    Route current = routes.current();
    for (int i = 0; i < rules.size(); i++) {
      if (rules.get(i).method().equals(current.origin())) {
        return current;
      }
    }
    for (KeyRule rule : rules) {
      var args = rule.argumentsOf(parameter);
      String key = args == null ? null : rule.keyOf(args);
      if (key != null) {
        return routes.toKey(key, rule.method());
      }
    }
    return current;
  }
}

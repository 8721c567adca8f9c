package io.dbrouter.internal.plugin;

import io.dbrouter.internal.exec.Runner;
import io.dbrouter.internal.key.KeyRules;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ibatis.mapping.MappedStatement;

/**
 * Knows the mapper methods behind each MyBatis statement. One serves all of a router's sessions.
 */
public final class Mappers {
  final Runner runner;
  private final KeyRules keyRules;
  private final Map<String, MapperMethods> methods = new ConcurrentHashMap<>();

  public Mappers(Runner runner, KeyRules keyRules) {
    this.runner = runner;
    this.keyRules = keyRules;
  }

  MapperMethods of(MappedStatement statement) {
    MapperMethods known = methods.get(statement.getId());
    return known != null
        ? known
        : methods.computeIfAbsent(statement.getId(), id -> MapperMethods.of(statement, keyRules));
  }
}

package io.dbrouter.internal.plugin;

import io.dbrouter.internal.scope.Route;
import org.apache.ibatis.mapping.BoundSql;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a route with its SQL, for a lazy select that runs after the route has ended. The route is
 * held as an object and never read from text, so nothing that a user types can pass for one.
 */
final class RouteTag {
  private static final String PARAMETER = "_dbRouterRoute";

  private RouteTag() {}

  static @Nullable Route of(BoundSql boundSql) {
    return boundSql.getAdditionalParameters().get(PARAMETER) instanceof Route route ? route : null;
  }

  static void set(BoundSql boundSql, Route route) {
    boundSql.getAdditionalParameters().put(PARAMETER, route);
  }
}

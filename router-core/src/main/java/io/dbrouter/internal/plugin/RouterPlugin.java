package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.scope.Route;
import org.apache.ibatis.executor.BaseExecutor;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.executor.resultset.DefaultResultSetHandler;
import org.apache.ibatis.executor.statement.RoutingStatementHandler;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.Invocation;
import org.apache.ibatis.scripting.defaults.DefaultParameterHandler;
import org.apache.ibatis.session.Configuration;

/**
 * Wraps one configuration's executors and statement handlers. It is the innermost plugin, so all
 * others see logical names, and what they add to a statement is routed too.
 */
public final class RouterPlugin implements Interceptor {
  private final Mappers mappers;

  private RouterPlugin(Mappers mappers) {
    this.mappers = mappers;
  }

  /** Puts the plugin first, whatever was registered before. A second call does nothing. */
  public static void install(Configuration configuration, Mappers mappers) {
    if (!isInstalled(configuration)) {
      Internals.interceptors(configuration).add(0, new RouterPlugin(mappers));
    }
  }

  public static boolean isInstalled(Configuration configuration) {
    return configuration.getInterceptors().stream().anyMatch(RouterPlugin.class::isInstance);
  }

  @Override
  public Object plugin(Object target) {
    if (target instanceof RoutingStatementHandler handler) {
      return handler(Internals.base(handler));
    } else if (target instanceof DefaultParameterHandler
        || target instanceof DefaultResultSetHandler) {
      return target; // a test for a class is much faster than one for an interface that fails
    } else if (target instanceof Executor executor
        && Internals.base(executor) instanceof BaseExecutor base) {
      return RoutedExecutor.wrap(executor, base, mappers);
    } else if (target instanceof Executor || target instanceof StatementHandler) {
      throw new Misconfiguration(
          "Another MyBatis plugin has moved in front of the router's, which must be the innermost.",
          "Register plugins with Configuration.addInterceptor or as beans.");
    }
    return target;
  }

  private StatementHandler handler(StatementHandler base) {
    // MyBatis-Plus shares its count statements, and so their plugins, among a JVM's configurations.
    Mappers own =
        Internals.executor(base) instanceof RoutedExecutor executor ? executor.mappers() : mappers;
    Route tagged = RouteTag.of(base.getBoundSql()); // as for PageHelper's count on another thread
    Route route = tagged == null ? own.runner.routes().current() : tagged;
    return new RoutedHandler(base, own, route);
  }

  @Override
  public Object intercept(Invocation invocation) {
    throw new IllegalStateException("plugin() makes no proxy that could call this");
  }
}

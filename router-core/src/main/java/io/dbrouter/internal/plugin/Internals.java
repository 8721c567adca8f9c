package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Misconfiguration;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.ibatis.executor.CachingExecutor;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.executor.keygen.SelectKeyGenerator;
import org.apache.ibatis.executor.statement.BaseStatementHandler;
import org.apache.ibatis.executor.statement.RoutingStatementHandler;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.InterceptorChain;
import org.apache.ibatis.session.Configuration;

/** Every private field of MyBatis that the plugin needs. A missing one fails at start-up. */
final class Internals {
  private static final Field CHAIN = field(Configuration.class, "interceptorChain");
  private static final Field INTERCEPTORS = field(InterceptorChain.class, "interceptors");
  private static final Field BASE_EXECUTOR = field(CachingExecutor.class, "delegate");
  private static final Field BASE_HANDLER = field(RoutingStatementHandler.class, "delegate");
  private static final Field STATEMENT = field(BaseStatementHandler.class, "mappedStatement");
  private static final Field EXECUTOR = field(BaseStatementHandler.class, "executor");
  private static final Field SQL = field(BoundSql.class, "sql");
  private static final Field KEY_BEFORE = field(SelectKeyGenerator.class, "executeBefore");

  private Internals() {}

  @SuppressWarnings("unchecked")
  static List<Interceptor> interceptors(Configuration configuration) {
    return (List<Interceptor>) get(INTERCEPTORS, get(CHAIN, configuration));
  }

  static Executor base(Executor executor) {
    return executor instanceof CachingExecutor ? (Executor) get(BASE_EXECUTOR, executor) : executor;
  }

  static StatementHandler base(RoutingStatementHandler handler) {
    return (StatementHandler) get(BASE_HANDLER, handler);
  }

  static MappedStatement statement(StatementHandler base) {
    return (MappedStatement) get(STATEMENT, base);
  }

  static Executor executor(StatementHandler base) {
    return (Executor) get(EXECUTOR, base);
  }

  static boolean runsBefore(SelectKeyGenerator generator) {
    return (boolean) get(KEY_BEFORE, generator);
  }

  /** In place, since the handler and other plugins share the one object. */
  static void setSql(BoundSql boundSql, String sql) {
    try {
      SQL.set(boundSql, sql);
    } catch (IllegalAccessException e) {
      throw unsupported(e);
    }
  }

  private static Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw unsupported(e);
    }
  }

  private static Field field(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw unsupported(e);
    }
  }

  private static Misconfiguration unsupported(Exception cause) {
    return new Misconfiguration(
        "The router does not work with this MyBatis.", "Use MyBatis 3.5.11 to 3.6.", cause);
  }
}

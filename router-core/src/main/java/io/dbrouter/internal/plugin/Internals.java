package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Misconfiguration;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import org.apache.ibatis.executor.CachingExecutor;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.executor.keygen.SelectKeyGenerator;
import org.apache.ibatis.executor.statement.BaseStatementHandler;
import org.apache.ibatis.executor.statement.RoutingStatementHandler;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.plugin.Interceptor;
import org.apache.ibatis.plugin.InterceptorChain;
import org.apache.ibatis.session.Configuration;

/** Every private field of MyBatis that the plugin needs. A missing one fails at start-up. */
final class Internals {
  private static final VarHandle CHAIN = field(Configuration.class, "interceptorChain");
  private static final VarHandle INTERCEPTORS = field(InterceptorChain.class, "interceptors");
  private static final VarHandle BASE_EXECUTOR = field(CachingExecutor.class, "delegate");
  private static final VarHandle BASE_HANDLER = field(RoutingStatementHandler.class, "delegate");
  private static final VarHandle STATEMENT = field(BaseStatementHandler.class, "mappedStatement");
  private static final VarHandle EXECUTOR = field(BaseStatementHandler.class, "executor");
  private static final VarHandle KEY_BEFORE = field(SelectKeyGenerator.class, "executeBefore");

  private Internals() {}

  @SuppressWarnings("unchecked")
  static List<Interceptor> interceptors(Configuration configuration) {
    return (List<Interceptor>) INTERCEPTORS.get((InterceptorChain) CHAIN.get(configuration));
  }

  static Executor base(Executor executor) {
    return executor instanceof CachingExecutor caching
        ? (Executor) BASE_EXECUTOR.get(caching)
        : executor;
  }

  static StatementHandler base(RoutingStatementHandler handler) {
    return (StatementHandler) BASE_HANDLER.get(handler);
  }

  static MappedStatement statement(StatementHandler base) {
    return (MappedStatement) STATEMENT.get((BaseStatementHandler) base);
  }

  static Executor executor(StatementHandler base) {
    return (Executor) EXECUTOR.get((BaseStatementHandler) base);
  }

  static boolean runsBefore(SelectKeyGenerator generator) {
    return (boolean) KEY_BEFORE.get(generator);
  }

  private static VarHandle field(Class<?> owner, String name) {
    try {
      return MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
          .unreflectVarHandle(owner.getDeclaredField(name));
    } catch (ReflectiveOperationException e) {
      throw unsupported(e);
    }
  }

  private static Misconfiguration unsupported(Throwable cause) {
    return new Misconfiguration(
        "The router does not work with this MyBatis.", "Use MyBatis 3.5.12 to 3.6.", cause);
  }
}

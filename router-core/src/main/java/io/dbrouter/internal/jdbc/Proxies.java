package io.dbrouter.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Implements JDBC's wide interfaces where only a few of their methods matter. */
public final class Proxies {
  private static final Object[] NO_ARGUMENTS = {};

  private Proxies() {}

  /** Answers every call but those that Object declares. */
  public interface Handler {
    @Nullable Object handle(Method method, Object[] args) throws SQLException;
  }

  public static <T> T of(Class<T> type, Handler handler) {
    InvocationHandler dispatch =
        (proxy, method, args) ->
            method.getDeclaringClass() != Object.class
                ? handler.handle(method, args == null ? NO_ARGUMENTS : args)
                : switch (method.getName()) {
                  case "equals" -> proxy == args[0];
                  case "hashCode" -> System.identityHashCode(proxy);
                  default -> "routed " + type.getSimpleName();
                };
    return type.cast(
        Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, dispatch));
  }

  public static @Nullable Object forward(Object target, Method method, Object[] args)
      throws SQLException {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException failure) {
        throw failure;
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}

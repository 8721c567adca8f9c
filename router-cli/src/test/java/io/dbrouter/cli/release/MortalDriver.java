package io.dbrouter.cli.release;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * The real driver under the prefix jdbc:mortal:, which fails one statement and all after it, as if
 * its process had died there. H2's driver is the superclass only for the methods that nobody calls.
 */
public final class MortalDriver extends org.h2.Driver implements AutoCloseable {
  private static final String PREFIX = "jdbc:mortal:";

  private final Queue<String> awaited;

  /** Waits for statements that start as these patterns do, and dies in place of the last. */
  MortalDriver(List<String> awaited) throws SQLException {
    this.awaited = new ConcurrentLinkedQueue<>(awaited);
    DriverManager.registerDriver(this);
  }

  static String mortal(String urls) {
    return urls.replace("jdbc:", PREFIX);
  }

  boolean isDead() {
    return awaited.isEmpty();
  }

  private boolean diesAt(String sql) {
    if (!isDead() && sql.matches("(?s)" + awaited.peek() + ".*")) {
      awaited.remove();
    }
    return isDead();
  }

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    if (!acceptsURL(url)) {
      return null;
    }
    Connection real = DriverManager.getConnection(url.replace(PREFIX, "jdbc:"), properties);
    return (Connection) watched(Connection.class, real, "");
  }

  private Object watched(Class<?> type, Object real, String prepared) {
    return Proxy.newProxyInstance(
        getClass().getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, args) -> {
          String sql = args != null && args[0] instanceof String given ? given : prepared;
          if (method.getName().matches("execute.*|commit")
              && diesAt(sql)
              && !sql.contains("db_router_lock")) { // a real death frees the lock too
            throw new SQLException("died");
          }
          try {
            Object result = method.invoke(real, args);
            return result instanceof Statement
                ? watched(method.getReturnType(), result, sql)
                : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  @Override
  public void close() throws SQLException {
    DriverManager.deregisterDriver(this);
  }
}

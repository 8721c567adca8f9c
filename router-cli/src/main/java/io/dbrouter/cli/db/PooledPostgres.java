package io.dbrouter.cli.db;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A connection through a pooler such as PgBouncer, where each transaction may get another of the
 * server's sessions, and other clients get the same ones. It leaves nothing in a session: every
 * statement runs in a transaction, and each transaction makes its settings anew.
 */
final class PooledPostgres {
  /** Marks such a connection. */
  interface Pooled extends Connection {
    /** Adds a {@code SET LOCAL} to the transactions that follow, in place of an earlier one. */
    void alsoSet(String setting);
  }

  private static final Set<String> ENDS_TRANSACTION = Set.of("commit", "rollback", "setAutoCommit");

  /** As for CREATE INDEX CONCURRENTLY, and for a procedure that commits. */
  private static final Set<String> NOT_IN_A_TRANSACTION = Set.of("25001", "2D000");

  private final Connection real;
  private final String settings;
  private final boolean inDefaultSchema;
  private String furtherSetting = "";
  private boolean settingsHold;

  private PooledPostgres(Connection real, String settings, boolean inDefaultSchema) {
    this.real = real;
    this.settings = settings;
    this.inDefaultSchema = inDefaultSchema;
  }

  /** A pooler greets its client with a process id of its own making. */
  static boolean isBehindPooler(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      row.next();
      Class<?> driver = driverInterface();
      return !driver
          .getMethod("getBackendPID")
          .invoke(connection.unwrap(driver))
          .equals(row.getInt(1));
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
  }

  /** {@code settings} is SQL whose effect ends with its transaction. */
  static Connection around(Connection real, String settings, boolean inDefaultSchema)
      throws SQLException {
    try {
      // A statement that the driver prepares on the server would stay in the session.
      Class<?> driver = driverInterface();
      driver.getMethod("setPrepareThreshold", int.class).invoke(real.unwrap(driver), 0);
    } catch (ReflectiveOperationException e) {
      throw new SQLException(e);
    }
    PooledPostgres pooled = new PooledPostgres(real, settings, inDefaultSchema);
    return (Connection) proxy(Pooled.class, (self, method, args) -> pooled.call(method, args));
  }

  /** The driver is no dependency at compile time. */
  private static Class<?> driverInterface() throws ClassNotFoundException {
    return Class.forName("org.postgresql.PGConnection");
  }

  private @Nullable Object call(Method method, Object[] args) throws Throwable {
    if (method.getDeclaringClass() == Pooled.class) {
      furtherSetting = "; " + args[0];
      return null;
    } else if (ENDS_TRANSACTION.contains(method.getName())) {
      settingsHold = false;
    }
    Object result = forward(real, method, args);
    return result instanceof Statement statement
        ? proxy(
            method.getReturnType(),
            (self, called, with) ->
                called.getName().startsWith("execute")
                    ? execute(statement, called, with)
                    : forward(statement, called, with))
        : result;
  }

  private @Nullable Object execute(Statement statement, Method method, Object[] args)
      throws Throwable {
    if (!real.getAutoCommit()) {
      if (!settingsHold) {
        makeSettings();
        settingsHold = true;
      }
      return forward(statement, method, args);
    }
    real.setAutoCommit(false);
    try {
      makeSettings();
      Object result = forward(statement, method, args);
      real.setAutoCommit(true); // commits
      return result;
    } catch (SQLException e) {
      if (!real.isClosed()) {
        real.rollback();
        real.setAutoCommit(true);
      }
      if (inDefaultSchema && NOT_IN_A_TRANSACTION.contains(String.valueOf(e.getSQLState()))) {
        return forward(statement, method, args);
      }
      throw e;
    }
  }

  private void makeSettings() throws SQLException {
    try (Statement statement = real.createStatement()) {
      statement.execute(settings + furtherSetting);
    }
  }

  private static Object proxy(Class<?> type, InvocationHandler handler) {
    return Proxy.newProxyInstance(
        PooledPostgres.class.getClassLoader(), new Class<?>[] {type}, handler);
  }

  private static @Nullable Object forward(Object target, Method method, Object[] args)
      throws Throwable {
    try {
      return method.invoke(target, args);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}

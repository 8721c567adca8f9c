package io.dbrouter.internal.connection;

import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/**
 * A limit on one connection's waits for locks.
 *
 * @param restore the statement that lifts it; empty if the end of the transaction does
 */
public record LockBound(String restore) {
  /** A connection's own lower limit stays. */
  public static LockBound set(Connection connection, Dialect dialect, Duration bound)
      throws SQLException {
    String query =
        switch (dialect) {
          case MYSQL -> "SELECT @@innodb_lock_wait_timeout * 1000";
          case POSTGRESQL -> "SELECT setting FROM pg_settings WHERE name = 'lock_timeout'";
          case H2 -> "SELECT LOCK_TIMEOUT()";
        };
    try (Statement statement = connection.createStatement()) {
      long own;
      try (ResultSet row = statement.executeQuery(query)) {
        row.next();
        own = row.getLong(1);
      }
      if (own > 0 && own <= bound.toMillis()) {
        return new LockBound("");
      }
      statement.execute(setting(dialect, bound.toMillis()));
      return new LockBound(dialect == Dialect.POSTGRESQL ? "" : setting(dialect, own));
    }
  }

  private static String setting(Dialect dialect, long millis) {
    return switch (dialect) {
      case MYSQL -> "SET innodb_lock_wait_timeout = " + (millis + 999) / 1000;
      case POSTGRESQL -> "SET LOCAL lock_timeout = " + millis;
      case H2 -> "SET LOCK_TIMEOUT " + millis;
    };
  }

  public void lift(Connection connection) throws SQLException {
    if (!restore.isEmpty()) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(restore);
      }
    }
  }
}

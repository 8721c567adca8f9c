package io.dbrouter.internal.connection;

import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Statement;
import java.time.Duration;

/** The lock in the first database that lets one transaction at a time change broadcast tables. */
public final class CopyLock {
  private static final String H2_TABLE = "db_router_copy_lock";
  private static final String MYSQL_NAME = "CONCAT('db_router_copies.', MD5(DATABASE()))";

  private CopyLock() {}

  /**
   * H2 has no named locks, so a row stands for one. DDL commits there, so this needs a connection
   * outside any transaction.
   */
  public static synchronized boolean prepare(Connection connection, Dialect dialect)
      throws SQLException {
    return dialect == Dialect.H2
        && execute(
            connection,
            "CREATE TABLE IF NOT EXISTS " + H2_TABLE + " (id INT PRIMARY KEY) AS SELECT 1");
  }

  /**
   * Takes it for the connection's transaction. {@code wait} is for MySQL, where the connection's
   * own limit does not apply.
   */
  public static void take(Connection connection, Dialect dialect, Duration wait)
      throws SQLException {
    String query =
        switch (dialect) {
          case MYSQL ->
              "SELECT IF(IS_USED_LOCK(%1$s) <=> CONNECTION_ID(), 1, GET_LOCK(%1$s, %2$s))"
                  .formatted(MYSQL_NAME, (wait.toMillis() + 999) / 1000);
          case POSTGRESQL ->
              "SELECT 1 FROM pg_advisory_xact_lock(hashtext('db_router_copies'), hashtext(current_schema()))";
          case H2 -> "SELECT id FROM " + H2_TABLE + " FOR UPDATE";
        };
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      if (!row.next() || row.getInt(1) != 1) {
        throw new SQLTransactionRollbackException(
            "Another transaction has been writing broadcast tables for over "
                + wait.toMillis()
                + " ms. Try again, and keep such transactions short.",
            "40001",
            1205);
      }
    }
  }

  /** After the transaction. Only MySQL's lock outlives it. */
  public static void release(Connection connection, Dialect dialect) throws SQLException {
    if (dialect == Dialect.MYSQL && !connection.isClosed()) {
      execute(connection, "SELECT RELEASE_LOCK(" + MYSQL_NAME + ")");
    }
  }

  private static boolean execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.execute(sql);
    }
  }
}

package io.dbrouter.internal.connection;

import io.dbrouter.internal.placement.PeriodTable;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Lists a database's tables of periods, and runs the DDL that makes one. */
public final class PeriodDdl {
  /** A foreign key makes the new table wait for its parent's writers, the caller among them. */
  private static final int LOCK_SECONDS = 5;

  private PeriodDdl() {}

  public static String ownSchema(Dialect dialect) {
    return dialect == Dialect.MYSQL ? "DATABASE()" : "CURRENT_SCHEMA";
  }

  /** The names as the database keeps them, by the first days of their periods. */
  public static NavigableMap<LocalDate, String> list(
      Connection connection, Dialect dialect, PeriodTable table) throws SQLException {
    String query =
        dialect == Dialect.POSTGRESQL
            ? "SELECT c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
                + " WHERE n.nspname = CURRENT_SCHEMA AND c.relkind IN ('r', 'p') AND LOWER(c.relname) LIKE ?"
            : "SELECT table_name FROM information_schema.tables WHERE table_schema = "
                + ownSchema(dialect)
                + " AND table_type = 'BASE TABLE' AND LOWER(table_name) LIKE ?";
    NavigableMap<LocalDate, String> names = new TreeMap<>();
    for (String name :
        Jdbc.column(connection, query, table.name().toLowerCase(Locale.ROOT) + "_%")) {
      LocalDate period = table.periodOf(name);
      if (period != null) {
        names.put(period, name);
      }
    }
    return names;
  }

  /** Runs DDL so that it gives up on a lock. H2 does so by itself. */
  static void impatiently(Connection connection, Dialect dialect, Work<?> ddl) throws SQLException {
    if (dialect == Dialect.H2) {
      ddl.run(connection);
      return;
    }
    boolean mysql = dialect == Dialect.MYSQL;
    String own =
        Jdbc.column(
                connection,
                mysql
                    ? "SELECT @@lock_wait_timeout"
                    : "SELECT setting FROM pg_settings WHERE name = 'lock_timeout'")
            .get(0);
    String set = mysql ? "SET lock_wait_timeout = " : "SET lock_timeout = ";
    Jdbc.execute(connection, set + (mysql ? LOCK_SECONDS : LOCK_SECONDS * 1000));
    try {
      ddl.run(connection);
    } finally {
      Jdbc.execute(connection, set + own);
    }
  }

  /** On PostgreSQL, others see all of the DDL or none. The other products commit each statement. */
  static <T> T asOneStep(Connection connection, Dialect dialect, Work<T> ddl) throws SQLException {
    if (dialect != Dialect.POSTGRESQL) {
      return ddl.run(connection);
    }
    connection.setAutoCommit(false);
    try {
      T result = ddl.run(connection);
      connection.commit();
      return result;
    } finally {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  }
}

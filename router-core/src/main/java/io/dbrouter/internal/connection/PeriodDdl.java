package io.dbrouter.internal.connection;

import io.dbrouter.internal.placement.PeriodTable;
import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;

/** Lists a database's tables of periods, and makes one in the shape of another. */
public final class PeriodDdl {
  /** A foreign key makes the new table wait for its parent's writers, the caller among them. */
  private static final int LOCK_SECONDS = 5;

  private static final String H2_NAME = "\"(?:[^\"]|\"\")*\"\\.\"(?:[^\"]|\"\")*\" ";

  private PeriodDdl() {}

  static String ownSchema(Dialect dialect) {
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
    for (String name : column(connection, 1, query, table.name().toLowerCase(Locale.ROOT) + "_%")) {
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
        column(
                connection,
                1,
                mysql
                    ? "SELECT @@lock_wait_timeout"
                    : "SELECT setting FROM pg_settings WHERE name = 'lock_timeout'")
            .get(0);
    String set = mysql ? "SET lock_wait_timeout = " : "SET lock_timeout = ";
    execute(connection, set + (mysql ? LOCK_SECONDS : LOCK_SECONDS * 1000));
    try {
      ddl.run(connection);
    } finally {
      execute(connection, set + own);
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

  /** With the model's columns, defaults, indexes and constraints, and a counter of its own. */
  public static void copy(Connection connection, Dialect dialect, String model, String name)
      throws SQLException {
    switch (dialect) {
      case MYSQL ->
          execute(connection, mysql(connection, dialect.quote(model), dialect.quote(name)));
      case POSTGRESQL -> execute(connection, postgresql(connection, dialect.quote(model), name));
      case H2 -> h2(connection, dialect.quote(model), dialect.quote(name));
    }
  }

  /** CREATE TABLE ... LIKE would leave the foreign keys out. */
  private static String mysql(Connection connection, String model, String name)
      throws SQLException {
    return column(connection, 2, "SHOW CREATE TABLE " + model)
        .get(0)
        .replace("CREATE TABLE " + model, "CREATE TABLE " + name)
        .replace("REFERENCES " + model, "REFERENCES " + name)
        .replaceAll("(?m)^  CONSTRAINT `(?:[^`]|``)*` ", "  ")
        .replaceFirst("(?m)^(\\) ENGINE=\\w+) AUTO_INCREMENT=\\d+", "$1");
  }

  /** One text, and so one transaction. A shared sequence would go when the model is dropped. */
  private static String postgresql(Connection connection, String model, String plain)
      throws SQLException {
    String name = Dialect.POSTGRESQL.quote(plain);
    List<String> statements = new ArrayList<>();
    statements.add("CREATE TABLE " + name + " (LIKE " + model + " INCLUDING ALL)");
    for (String serial :
        column(
            connection,
            1,
            "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped"
                + " AND attidentity = '' AND pg_get_serial_sequence(attrelid::regclass::text, attname) IS NOT NULL",
            model)) {
      String column = Dialect.POSTGRESQL.quote(serial);
      String sequence = Dialect.POSTGRESQL.quote(plain + "_" + serial + "_seq");
      statements.add("CREATE SEQUENCE " + sequence + " OWNED BY " + name + "." + column);
      statements.add(
          "ALTER TABLE "
              + name
              + " ALTER "
              + column
              + " SET DEFAULT nextval('"
              + sequence.replace("'", "''")
              + "')");
    }
    column(
            connection,
            1,
            "SELECT replace(pg_get_constraintdef(oid), 'REFERENCES ' || conrelid::regclass || '(', 'REFERENCES ' || ? || '(')"
                + " FROM pg_constraint WHERE conrelid = ?::regclass AND contype = 'f'",
            name,
            model)
        .forEach(key -> statements.add("ALTER TABLE " + name + " ADD " + key));
    return String.join("; ", statements);
  }

  /** It takes several statements, so the table gets its name only when it is whole. */
  private static void h2(Connection connection, String model, String name) throws SQLException {
    String draft = Dialect.H2.quote("db_router_draft_" + UUID.randomUUID());
    try {
      for (String sql :
          column(connection, 1, "SCRIPT NODATA NOPASSWORDS NOSETTINGS TABLE " + model)) {
        if (sql.contains("." + model) && sql.matches("(?s)(CREATE|ALTER) .*")) {
          execute(
              connection,
              sql.replace("." + model, "." + draft)
                  .replaceFirst(" ADD CONSTRAINT " + H2_NAME, " ADD ")
                  .replaceFirst(" INDEX " + H2_NAME + "ON ", " INDEX ON ")
                  .replaceFirst(" RESTART WITH \\d+", ""));
        }
      }
      execute(connection, "ALTER TABLE " + draft + " RENAME TO " + name);
    } finally {
      execute(connection, "DROP TABLE IF EXISTS " + draft);
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  private static List<String> column(Connection connection, int index, String sql, String... values)
      throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        query.setString(i + 1, values[i]);
      }
      List<String> texts = new ArrayList<>();
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          texts.add(rows.getString(index));
        }
      }
      return texts;
    }
  }
}

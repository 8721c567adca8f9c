package io.dbrouter.internal.jdbc;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.KeyCase;
import io.dbrouter.internal.placement.Keys;
import io.dbrouter.internal.placement.Table;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the database says of a table's key column.
 *
 * @param position counted from 0
 * @param generated whether the database computes it from other columns
 */
public record KeyColumn(
    String name, Kind kind, int position, boolean ignoresCase, boolean generated) {
  /** How the column stores a key. */
  public enum Kind {
    NUMERIC,
    UUID,
    TEXT,
    OTHER
  }

  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** Asks the database, reading no rows. {@code physical} is the table's name as SQL spells it. */
  public static KeyColumn inspect(Connection connection, String physical, Table table)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + physical + " WHERE 1 = 0")) {
      ResultSetMetaData columns = none.getMetaData();
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        String name = columns.getColumnName(i);
        if (name.equalsIgnoreCase(table.column())) {
          Kind kind = kind(columns.getColumnType(i), columns.getColumnTypeName(i));
          return new KeyColumn(
              name,
              kind,
              i - 1,
              kind == Kind.TEXT && ignoresCase(connection, physical, name),
              isGenerated(connection, columns.getTableName(i), name));
        }
        names.add(name);
      }
      throw new Misconfiguration(
          "db-router.tables."
              + table.name()
              + ".column is "
              + table.column()
              + ", but "
              + physical
              + " has no such column.",
          "Use one of " + names + ".");
    }
  }

  static Kind kind(int type, String typeName) {
    return switch (type) {
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.DECIMAL,
          Types.NUMERIC ->
          Kind.NUMERIC;
      case Types.CHAR,
          Types.VARCHAR,
          Types.LONGVARCHAR,
          Types.NCHAR,
          Types.NVARCHAR,
          Types.LONGNVARCHAR ->
          Kind.TEXT;
      default ->
          typeName.equalsIgnoreCase("uuid")
              ? Kind.UUID
              : typeName.matches("(?is)citext|enum\\b.*") ? Kind.TEXT : Kind.OTHER;
    };
  }

  /** A union takes the column's collation, which drivers do not report. */
  private static boolean ignoresCase(Connection connection, String physical, String column)
      throws SQLException {
    String quote = connection.getMetaData().getIdentifierQuoteString();
    String sql =
        "SELECT 1 FROM (SELECT "
            + quote
            + column
            + quote
            + " AS k FROM "
            + physical
            + " WHERE 1 = 0 UNION ALL SELECT 'a') probe WHERE k = 'A'";
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      return rows.next();
    }
  }

  private static boolean isGenerated(Connection connection, String table, String column)
      throws SQLException {
    try (ResultSet columns =
        connection.getMetaData().getColumns(connection.getCatalog(), null, table, column)) {
      return columns.next() && "YES".equals(columns.getString("IS_GENERATEDCOLUMN"));
    }
  }

  /** A value of the column as a key's text, or null if it is of no key's type. */
  public static @Nullable String text(Object value) {
    if (value instanceof BigDecimal number) {
      BigDecimal plain = number.stripTrailingZeros();
      return Math.abs(plain.scale()) > 1000 ? plain.toString() : plain.toPlainString();
    }
    return value instanceof Long || Keys.isKeyType(value.getClass())
        ? Keys.text(value, "The key")
        : null;
  }

  /** Whether the key would hash the same after a round trip through the column. */
  public boolean keepsSpelling(String key, KeyCase keyCase) {
    return switch (kind) {
      case NUMERIC -> isPlainInteger(key);
      case UUID ->
          UUID_TEXT.matcher(key).matches()
              && (keyCase == KeyCase.LOWER || key.equals(key.toLowerCase(Locale.ROOT)));
      case TEXT, OTHER -> true;
    };
  }

  static boolean isPlainInteger(String key) {
    int first = key.charAt(0) == '-' ? 1 : 0;
    for (int i = first; i < key.length(); i++) {
      if (key.charAt(i) < '0' || key.charAt(i) > '9') {
        return false;
      }
    }
    return key.length() > first && (key.charAt(first) != '0' || key.length() == 1);
  }
}

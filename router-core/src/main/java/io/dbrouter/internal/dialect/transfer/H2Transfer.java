package io.dbrouter.internal.dialect.transfer;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.error.Refusal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** H2 casts its own text of a value back to that value, apart from binary types and arrays. */
record H2Transfer() implements Transfer {
  private static final Pattern BYTES = Pattern.compile("(BINARY|JAVA_OBJECT|JSON|GEOMETRY).*");
  private static final Pattern SIZED =
      Pattern.compile("CHARACTER( VARYING)?|VARCHAR_IGNORECASE|BINARY( VARYING)?|DECFLOAT");

  @Override
  public Dialect dialect() {
    return Dialect.H2;
  }

  @Override
  public String createAs(String table) {
    return "CREATE LOCAL TEMPORARY TABLE " + table + " AS ";
  }

  @Override
  public List<StagedColumn> describe(Connection connection, String table) throws SQLException {
    List<StagedColumn> columns = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + table)) {
      ResultSetMetaData shape = none.getMetaData();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        String name = shape.getColumnLabel(i);
        String type = shape.getColumnTypeName(i);
        if (type.endsWith(" ARRAY") || type.startsWith("ROW(")) {
          throw new Refusal(
              Refusal.Reason.UNMERGEABLE,
              "On H2, an ARRAY or a ROW cannot be brought together from several shards. Leave the column out, or cast it to text.");
        }
        columns.add(
            new StagedColumn(name, sized(type, shape.getPrecision(i), shape.getScale(i)), null));
      }
    }
    return columns;
  }

  private static String sized(String type, int precision, int scale) {
    if (type.equals("NUMERIC") || type.equals("DECIMAL")) {
      return type + "(" + precision + ", " + scale + ")";
    } else if (type.startsWith("TIME")) {
      return type.replaceFirst("^\\w+", "$0(" + scale + ")");
    } else if (type.startsWith("INTERVAL")) {
      return type.replaceFirst("^INTERVAL (?!SECOND)\\w+", "$0(18)")
          .replaceFirst("^INTERVAL SECOND", "$0(18, 9)")
          .replaceFirst("TO SECOND", "$0(9)");
    }
    return SIZED.matcher(type).matches() ? type + "(" + precision + ")" : type;
  }

  @Override
  public Optional<String> drop(String table) {
    return Optional.of("DROP TABLE IF EXISTS " + table);
  }

  @Override
  public String selected(String sql, StagedColumn column) {
    return "CAST(" + sql + (isBytes(column) ? " AS VARBINARY)" : " AS VARCHAR)");
  }

  private static boolean isBytes(StagedColumn column) {
    return BYTES.matcher(column.type()).matches();
  }

  @Override
  public byte @Nullable [] read(ResultSet row, int position, StagedColumn column)
      throws SQLException {
    return isBytes(column) ? row.getBytes(position) : Transfer.super.read(row, position, column);
  }

  @Override
  public void bind(
      PreparedStatement insert, int position, StagedColumn column, byte @Nullable [] value)
      throws SQLException {
    insert.setObject(position, value == null || isBytes(column) ? value : text(column, value));
  }

  @Override
  public String literal(StagedColumn column, byte[] value) {
    String text = new String(value, StandardCharsets.UTF_8);
    return column.isWholeNumber()
        ? new BigInteger(text).toString()
        : "'" + text.replace("'", "''") + "'";
  }

  @Override
  public Optional<String> missingRight(SQLException error) {
    return Optional.of("ALTER ANY SCHEMA").filter(right -> error.getErrorCode() == 90096);
  }
}

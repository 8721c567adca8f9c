package io.dbrouter.internal.dialect.transfer;

import io.dbrouter.internal.dialect.Dialect;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** PostgreSQL reads back exactly the text that it writes of any value. */
record PostgresTransfer() implements Transfer {
  @Override
  public Dialect dialect() {
    return Dialect.POSTGRESQL;
  }

  @Override
  public List<StagedColumn> describe(Connection connection, String table) throws SQLException {
    List<StagedColumn> columns = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                """
                SELECT attname, format_type(atttypid, atttypmod),
                  CASE WHEN attcollation <> typcollation THEN attcollation::regcollation::text END
                FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
                WHERE attrelid = 'pg_temp.%s'::regclass AND attnum > 0 ORDER BY attnum
                """
                    .formatted(table))) {
      while (rows.next()) {
        columns.add(new StagedColumn(rows.getString(1), rows.getString(2), rows.getString(3)));
      }
    }
    return columns;
  }

  @Override
  public Optional<String> drop(String table) {
    return Optional.empty();
  }

  @Override
  public String selected(String sql, StagedColumn column) {
    return sql + "::text";
  }

  @Override
  public void bind(
      PreparedStatement insert, int position, StagedColumn column, byte @Nullable [] value)
      throws SQLException {
    // It is untyped, so the server reads it as the column's type.
    insert.setObject(position, value == null ? null : text(column, value), Types.OTHER);
  }

  @Override
  public String literal(StagedColumn column, byte[] value) {
    String text = new String(value, StandardCharsets.UTF_8);
    return column.isWholeNumber()
        ? new BigInteger(text).toString()
        : "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  @Override
  public Optional<String> analyze(String table) {
    return Optional.of("ANALYZE " + table);
  }

  @Override
  public Optional<String> missingRight(SQLException error) {
    return Optional.of("TEMPORARY")
        .filter(
            right ->
                "42501".equals(error.getSQLState())
                    && String.valueOf(error.getMessage()).contains("temporary"));
  }
}

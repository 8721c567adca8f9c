package io.dbrouter.internal.dialect;

import java.math.RoundingMode;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How one product and its driver describe columns and convert their values. */
public sealed interface TypeRules permits MySqlTypes, PostgresTypes, H2Types {
  /** Corrects the kind that {@code type}, the name of a column's type in lower case, suggests. */
  default ValueKind kind(ResultSetMetaData columns, int column, String type, ValueKind byName)
      throws SQLException {
    return byName;
  }

  /** Whether a union would drop the spaces or zeros that fill the column's text up. */
  default boolean unionLosesPadding(ResultSetMetaData columns, int column) throws SQLException {
    return false;
  }

  /** One name for a type that the product's drivers report in different ways. */
  default String typeName(String reported) {
    return reported;
  }

  /** An enum is reported as text too, but takes no other values than its own. */
  default boolean isFreeText(String type) {
    return !type.startsWith("ENUM") && type.matches("(?i).*(char|text).*");
  }

  /** A query that has a row if a counter replaces an inserted 0. Empty if a 0 is taken to stay. */
  default Optional<String> replacesZero() {
    return Optional.empty();
  }

  /** A condition on information_schema.columns: the database changes the column by itself. */
  String changesItself();

  /** The SQL of a time column's default, from what information_schema.columns has. */
  default String timeDefault(String listed) {
    return listed;
  }

  /** How the driver reads a fraction as a whole number. */
  default RoundingMode wholeRounding() {
    return RoundingMode.DOWN;
  }

  /** Whether a Timestamp is sure to reach a column of local times as the time that it shows. */
  default boolean keepsLocalTime() {
    return false;
  }

  /** Whether a parameter is sure to reach a column of instants as the same instant. */
  boolean keepsInstant(@Nullable Object value);
}

package io.dbrouter.internal.dialect;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types whose values the router can compare or add as the database does. */
public enum ValueKind {
  EXACT(
      "tinyint smallint mediumint int integer bigint int2 int4 int8 smallserial serial bigserial decimal numeric"),
  FLOATING("double real float4 float8"),
  BOOLEAN("bool boolean"),
  YEAR("year"),
  DATE("date"),
  TIME("time"),
  TIMESTAMP("timestamp datetime"),
  INSTANT("timestamptz"),
  UUID("uuid"),
  BYTES("binary varbinary bytea"),
  TEXT("char varchar character varchar_ignorecase bpchar text tinytext mediumtext longtext"),
  /** Its values are told apart by their text, but sorted by a list that only the database has. */
  ENUM("enum"),
  UNKNOWN("");

  private static final Map<String, ValueKind> BY_NAME =
      Stream.of(values())
          .flatMap(kind -> Stream.of(kind.names.split(" ")).map(name -> Map.entry(name, kind)))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private static final Pattern AFTER_NAME = Pattern.compile("[ (]");

  private final String names;

  ValueKind(String names) {
    this.names = names;
  }

  /** MySQL's FLOAT is unknown, since it is sent with too few digits. */
  public static ValueKind of(ResultSetMetaData columns, int column, Dialect dialect)
      throws SQLException {
    String type = columns.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    ValueKind kind = BY_NAME.getOrDefault(AFTER_NAME.split(type, 2)[0], UNKNOWN);
    if (type.endsWith("with time zone")) {
      return kind == TIMESTAMP ? INSTANT : UNKNOWN;
    }
    return dialect.types().kind(columns, column, type, kind);
  }
}

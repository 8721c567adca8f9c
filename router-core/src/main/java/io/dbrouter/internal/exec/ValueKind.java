package io.dbrouter.internal.exec;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.internal.dialect.Dialect;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The types whose values the router can compare or add as the database does. */
enum ValueKind {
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

  private static final int MYSQL_ENUM_OR_SET = 256 | 2048;
  private static final int MYSQL_ZEROFILL = 64;

  private static final Pattern AFTER_NAME = Pattern.compile("[ (]");

  private final String names;

  ValueKind(String names) {
    this.names = names;
  }

  /** MySQL's FLOAT is unknown, since it is sent with too few digits. */
  static ValueKind of(ResultSetMetaData columns, int column, Dialect dialect) throws SQLException {
    String type = columns.getColumnTypeName(column).toLowerCase(Locale.ROOT);
    ValueKind kind = BY_NAME.getOrDefault(AFTER_NAME.split(type, 2)[0], UNKNOWN);
    if (type.endsWith("with time zone")) {
      return kind == TIMESTAMP ? INSTANT : UNKNOWN;
    } else if (dialect == Dialect.MYSQL
        && type.equals("bit")
        && columns.getPrecision(column) == 1) {
      return BOOLEAN; // the driver's name for TINYINT(1)
    } else if (dialect == Dialect.MYSQL
        && (type.equals("set")
            || (type.equals("char") && hasFlag(columns, column, MYSQL_ENUM_OR_SET).orElse(true)))) {
      return ENUM;
    } else if (dialect == Dialect.MYSQL && type.equals("timestamp")) {
      return INSTANT;
    } else if (dialect == Dialect.POSTGRESQL
        && kind == UNKNOWN
        && columns.getColumnType(column) == Types.VARCHAR
        && !type.equals("name")) {
      return ENUM;
    }
    return kind;
  }

  /** Whether MySQL's driver gives the number's text with zeros in front. */
  static boolean isZeroFilled(ResultSetMetaData columns, int column) throws SQLException {
    ValueKind kind = of(columns, column, Dialect.MYSQL);
    return (kind == EXACT || kind == FLOATING)
        && hasFlag(columns, column, MYSQL_ZEROFILL).orElse(!columns.isSigned(column));
  }

  /**
   * JDBC calls an ENUM a CHAR, and hides ZEROFILL. The protocol's flags tell, which the drivers of
   * MySQL and MariaDB keep.
   */
  private static Optional<Boolean> hasFlag(ResultSetMetaData columns, int column, int flags) {
    try {
      // Druid's filters wrap the driver's object.
      Object field =
          field(requireNonNullElse(columns.unwrap(ResultSetMetaData.class), columns), column);
      return Optional.of(
          (((Number) field.getClass().getMethod("getFlags").invoke(field)).intValue() & flags)
              != 0);
    } catch (ReflectiveOperationException
        | InaccessibleObjectException
        | SQLException anotherDriver) {
      return Optional.empty();
    }
  }

  private static Object field(ResultSetMetaData columns, int column)
      throws ReflectiveOperationException {
    if (!columns.getClass().getName().startsWith("org.mariadb.")) {
      return ((Object[]) columns.getClass().getMethod("getFields").invoke(columns))[column - 1];
    }
    Method getter = columns.getClass().getDeclaredMethod("getColumn", int.class);
    getter.setAccessible(true);
    return getter.invoke(columns, column);
  }
}

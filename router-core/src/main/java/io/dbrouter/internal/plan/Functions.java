package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Knows the expressions whose value depends on one row alone, and so is the same on any shard. */
final class Functions {
  private static final String COMMON =
      """
      ABS CEIL CEILING FLOOR MOD POWER ROUND SIGN SQRT EXP LN LOG LOG10 GREATEST LEAST COALESCE NULLIF CAST CONVERT ROW
      CHAR_LENGTH CHARACTER_LENGTH LENGTH OCTET_LENGTH CONCAT CONCAT_WS LOWER UPPER TRIM LTRIM RTRIM LEFT RIGHT LPAD RPAD
      SUBSTR SUBSTRING REPLACE REPEAT POSITION ASCII REGEXP_LIKE REGEXP_REPLACE REGEXP_SUBSTR JSON_OBJECT JSON_ARRAY
      DATE TIME TIMESTAMP EXTRACT NOW CURRENT_TIMESTAMP LOCALTIMESTAMP DECIMAL NUMERIC CHAR VARCHAR
      """;
  private static final String OF_MYSQL_AND_H2 =
      """
      TRUNCATE IFNULL LOCATE INSTR YEAR QUARTER MONTH WEEK DAY DAYOFMONTH DAYOFWEEK DAYOFYEAR HOUR MINUTE SECOND
      DATEDIFF TIMESTAMPADD TIMESTAMPDIFF CURDATE LAST_DAY FROM_UNIXTIME UNIX_TIMESTAMP DATETIME BINARY
      """;

  /** Where a name is not built in, a user may have given it to an aggregate. */
  private static final Map<Dialect, Set<String>> SCALARS =
      Map.of(
          Dialect.MYSQL,
          Tokens.words(
              COMMON
                  + OF_MYSQL_AND_H2
                  + """
              POW IF ISNULL SUBSTRING_INDEX FIND_IN_SET FIELD ELT FORMAT HEX UNHEX MD5 SHA2 CRC32 REVERSE UUID_TO_BIN BIN_TO_UUID
              DATE_FORMAT STR_TO_DATE CONVERT_TZ DATE_ADD DATE_SUB YEARWEEK WEEKDAY TO_DAYS
              JSON_VALUE JSON_EXTRACT JSON_UNQUOTE JSON_CONTAINS JSON_LENGTH JSON_SET
              """),
          Dialect.POSTGRESQL,
          Tokens.words(
              COMMON
                  + """
              POW TRUNC BITAND BITOR SPLIT_PART STRPOS INITCAP BTRIM TRANSLATE FORMAT ENCODE MD5 REVERSE
              DATE_PART DATE_TRUNC AGE TO_CHAR TO_DATE TO_TIMESTAMP TO_JSONB JSONB_SET JSONB_BUILD_OBJECT JSON_BUILD_OBJECT
              """),
          Dialect.H2,
          Tokens.words(
              COMMON
                  + OF_MYSQL_AND_H2
                  + "TRUNC BITAND BITOR NVL TRANSLATE DATE_TRUNC DATEADD FORMATDATETIME TO_CHAR"));

  private static final Set<String> MERGED = Tokens.words("COUNT SUM MIN MAX AVG");
  private static final Set<String> CLOCKS =
      Tokens.words(
          "NOW CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
  private static final Set<String> DEPEND_ON_THE_RUN =
      Tokens.words("ROWNUM _ROWID_ NEXTVAL FOUND_ROWS ROW_COUNT SQL_CALC_FOUND_ROWS SETVAL");

  private static final Set<String> CHANGING =
      Tokens.words("RAND RANDOM UUID GEN_RANDOM_UUID RANDOM_UUID SLEEP PG_SLEEP");

  /** Applied to the shards' results, these give their result for all rows. */
  static final Set<String> REPEATABLE =
      Tokens.words("MIN MAX BOOL_AND BOOL_OR EVERY BIT_AND BIT_OR BIT_XOR");

  static final Set<String> ADDED = Tokens.words("COUNT SUM AVG");

  private Functions() {}

  /** Whether it is an aggregate that can be made of the shards' own. */
  static boolean isCombinable(Expr value) {
    return value instanceof Expr.Call call
        && !call.window()
        && (ADDED.contains(call.name()) || REPEATABLE.contains(call.name()));
  }

  static boolean changesWithEachCall(Tokens tokens, Span range) {
    return IntStream.range(range.from(), range.to())
        .anyMatch(i -> tokens.isAny(i, CHANGING) && tokens.is(i + 1, "("));
  }

  /** COUNT, SUM, MIN, MAX or AVG, with nothing after its arguments. */
  static boolean isPlainAggregate(Expr expression) {
    return expression instanceof Expr.Call call
        && MERGED.contains(call.name())
        && call.endsWithArguments();
  }

  /** Whether it is a call that may look at other rows than its own. */
  static boolean maySeeOtherRows(Expr expression, Dialect dialect) {
    return expression instanceof Expr.Call call
        && (call.window() || !requireNonNull(SCALARS.get(dialect)).contains(call.name()));
  }

  /** Whether it has no such call. */
  static boolean isOfOneRow(Expr expression, Dialect dialect) {
    return !expression.has(part -> maySeeOtherRows(part, dialect));
  }

  static boolean isWindow(Expr expression) {
    return expression instanceof Expr.Call call && call.window();
  }

  /** The first variable, row number or sequence in the range, or -1. */
  static int findRunState(Tokens tokens, Span range) {
    boolean hasVariables = tokens.dialect() != Dialect.POSTGRESQL;
    return IntStream.range(range.from(), range.to())
        .filter(
            i ->
                tokens.isAny(i, DEPEND_ON_THE_RUN)
                    || (hasVariables && tokens.is(i, "@"))
                    || tokens.are(i, "NEXT", "VALUE", "FOR"))
        .findFirst()
        .orElse(-1);
  }

  /**
   * Each shard reads its own clock, so values that depend on it cannot be compared between them.
   */
  static boolean readsClock(Tokens tokens, Span range) {
    return IntStream.range(range.from(), range.to())
        .anyMatch(i -> tokens.isAny(i, CLOCKS) || tokens.are(i, "UNIX_TIMESTAMP", "(", ")"));
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.util.Set;
import java.util.stream.IntStream;

/** Knows the expressions whose value depends on one row alone, and so is the same on any shard. */
final class Functions {
  private static final Set<String> SCALARS =
      Tokens.words(
          """
          ABS CEIL CEILING FLOOR MOD POW POWER ROUND SIGN SQRT TRUNC TRUNCATE EXP LN LOG GREATEST LEAST BITAND BITOR
          COALESCE IFNULL NULLIF NVL IF ISNULL CAST CONVERT ROW
          CHAR_LENGTH CHARACTER_LENGTH LENGTH OCTET_LENGTH CONCAT CONCAT_WS LOWER UPPER TRIM LTRIM RTRIM LEFT RIGHT LPAD RPAD
          SUBSTR SUBSTRING SUBSTRING_INDEX SPLIT_PART REPLACE POSITION LOCATE INSTR STRPOS FIND_IN_SET FIELD HEX MD5 REGEXP_LIKE
          DATE TIME TIMESTAMP YEAR QUARTER MONTH WEEK DAY DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND EXTRACT DATE_PART DATE_TRUNC
          DATE_FORMAT FORMATDATETIME TO_CHAR TO_DATE TO_TIMESTAMP STR_TO_DATE FROM_UNIXTIME UNIX_TIMESTAMP CONVERT_TZ
          DATE_ADD DATE_SUB DATEADD DATEDIFF TIMESTAMPADD TIMESTAMPDIFF NOW CURDATE CURRENT_TIMESTAMP LOCALTIMESTAMP
          YEARWEEK WEEKDAY LAST_DAY TO_DAYS UNHEX UUID_TO_BIN BIN_TO_UUID REGEXP_REPLACE
          JSON_VALUE JSON_EXTRACT JSON_UNQUOTE JSON_CONTAINS JSON_SET JSONB_SET
          DECIMAL NUMERIC CHAR VARCHAR DATETIME BINARY
          """);
  private static final Set<String> MERGED = Tokens.words("COUNT SUM MIN MAX AVG");
  private static final Set<String> CLOCKS =
      Tokens.words(
          "NOW CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
  private static final Set<String> DEPEND_ON_THE_RUN =
      Tokens.words("ROWNUM _ROWID_ NEXTVAL FOUND_ROWS ROW_COUNT SQL_CALC_FOUND_ROWS SETVAL");

  private Functions() {}

  /** COUNT, SUM, MIN, MAX or AVG, with nothing after its arguments. */
  static boolean isPlainAggregate(Expr expression) {
    return expression instanceof Expr.Call call
        && MERGED.contains(call.name())
        && call.endsWithArguments();
  }

  /** Whether it is a call that may look at other rows than its own. */
  static boolean maySeeOtherRows(Expr expression) {
    return expression instanceof Expr.Call call
        && (call.window() || !SCALARS.contains(call.name()));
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

package io.dbrouter.internal.sql;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Knows the expressions whose value depends on one row alone, and so is the same on any shard. */
final class Expressions {
  private static final Set<String> CALLS =
      words(
          """
      ABS CEIL CEILING FLOOR MOD POW POWER ROUND SIGN SQRT TRUNC TRUNCATE EXP LN LOG GREATEST LEAST BITAND BITOR
      COALESCE IFNULL NULLIF NVL IF ISNULL CAST CONVERT
      CHAR_LENGTH CHARACTER_LENGTH LENGTH OCTET_LENGTH CONCAT CONCAT_WS LOWER UPPER TRIM LTRIM RTRIM LEFT RIGHT LPAD RPAD
      SUBSTR SUBSTRING SUBSTRING_INDEX SPLIT_PART REPLACE POSITION LOCATE INSTR STRPOS FIND_IN_SET FIELD HEX MD5 REGEXP_LIKE
      DATE TIME TIMESTAMP YEAR QUARTER MONTH WEEK DAY DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND EXTRACT DATE_PART DATE_TRUNC
      DATE_FORMAT FORMATDATETIME TO_CHAR TO_DATE TO_TIMESTAMP STR_TO_DATE FROM_UNIXTIME UNIX_TIMESTAMP CONVERT_TZ
      DATE_ADD DATE_SUB DATEADD DATEDIFF TIMESTAMPADD TIMESTAMPDIFF NOW CURDATE CURRENT_TIMESTAMP LOCALTIMESTAMP
      YEARWEEK WEEKDAY LAST_DAY TO_DAYS UNHEX UUID_TO_BIN BIN_TO_UUID REGEXP_REPLACE
      JSON_VALUE JSON_EXTRACT JSON_UNQUOTE JSON_CONTAINS JSON_SET JSONB_SET
      DECIMAL NUMERIC CHAR VARCHAR DATETIME BINARY
      """);

  /**
   * These may be followed by a bracket or a name that is neither their argument list nor an alias.
   */
  static final Set<String> OPERATORS =
      words(
          """
      AND OR NOT XOR IN IS LIKE ILIKE REGEXP RLIKE BETWEEN ESCAPE CASE WHEN THEN ELSE DIV MOD ANY ALL ROW FROM FOR
      INTERVAL COLLATE BINARY ZONE SELECT WHERE SET
      """);

  private static final Set<String> AGGREGATES = words("COUNT SUM MIN MAX AVG");
  private static final Set<String> CLOCKS =
      words("NOW CURDATE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
  private static final Set<String> QUERIES = words("SELECT TABLE VALUES WITH");
  private static final Set<String> DEPEND_ON_THE_RUN =
      words("OVER ROWNUM _ROWID_ NEXT NEXTVAL @ {");

  private Expressions() {}

  static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+"));
  }

  static Refusal refusal(Tokens tokens, int at, String what, String wayOut) {
    return new Refusal(
        Refusal.Reason.UNMERGEABLE,
        what
            + " cannot be merged exactly across shards, "
            + tokens.place(tokens.start(at))
            + ". "
            + wayOut);
  }

  static Refusal unknown(Tokens tokens, int at, String what) {
    return refusal(
        tokens,
        at,
        what,
        "Leave it out, or run the statement with ShardRouter.forEachShard and combine the results yourself.");
  }

  static void checkRowWise(Tokens tokens, Span expression) {
    for (int i = expression.from(); i < expression.to(); i++) {
      if (tokens.is(i, "OVER")) {
        throw unknown(tokens, i, "A window function");
      } else if (tokens.isAny(i, QUERIES) && !tokens.are(i, "WITH", "TIME")) {
        throw refusal(
            tokens,
            i,
            "A subquery",
            "Join on the key instead, or run the subquery first and pass its result.");
      } else if (tokens.isAny(i, DEPEND_ON_THE_RUN)) {
        throw unknown(tokens, i, "A variable, a row number or a sequence");
      }
    }
    for (int i = expression.from(); i < expression.to() - 1; i++) {
      if (tokens.isName(i)
          && tokens.is(i + 1, "(")
          && !tokens.isAny(i, CALLS)
          && !tokens.isAny(i, OPERATORS)) {
        throw tokens.isAny(i, AGGREGATES)
            ? refusal(
                tokens,
                i,
                "An expression around an aggregate",
                "Select the aggregate by itself, and compute the rest from it.")
            : unknown(tokens, i, "A function that the router does not know");
      }
    }
  }

  /**
   * Each shard reads its own clock, so values that depend on it cannot be compared between them.
   */
  static void checkTimeless(Tokens tokens, Span expression) {
    for (int i = expression.from(); i < expression.to(); i++) {
      if (tokens.isAny(i, CLOCKS) || tokens.are(i, "UNIX_TIMESTAMP", "(", ")")) {
        throw refusal(tokens, i, "Ordering or grouping by the current time", "Pass the time in.");
      }
    }
  }

  static boolean isAggregate(Tokens tokens, Span expression) {
    return tokens.isAny(expression.from(), AGGREGATES) && isCall(tokens, expression);
  }

  static boolean isCall(Tokens tokens, Span expression) {
    return tokens.is(expression.from() + 1, "(")
        && tokens.next(expression.from() + 1) == expression.to();
  }

  static boolean isColumn(Tokens tokens, Span expression) {
    return tokens.isName(expression.from())
        && tokens.lastName(expression.from()) == expression.to() - 1;
  }

  /** Whether both are sure to have one value. Two parameters never are. */
  static boolean areSame(Tokens tokens, Span one, Span other) {
    if (isColumn(tokens, one)
        && isColumn(tokens, other)
        && (one.length() == 1 || other.length() == 1)) {
      return tokens.foldedName(one.to() - 1).equals(tokens.foldedName(other.to() - 1));
    }
    return one.equals(other)
        || (one.length() == other.length()
            && IntStream.range(0, one.length())
                .allMatch(i -> areSame(tokens, one.from() + i, other.from() + i)));
  }

  private static boolean areSame(Tokens tokens, int one, int other) {
    return tokens.kind(one) != Kind.PARAMETER
        && (tokens.kind(one) == Kind.WORD
            ? tokens.name(one).equalsIgnoreCase(tokens.name(other))
            : tokens.text(one, one + 1).equals(tokens.text(other, other + 1)));
  }

  /** The terms that a condition joins with AND, or the whole if it has an OR. */
  static List<Span> conjuncts(Tokens tokens, Span condition) {
    if (tokens.is(condition.from(), "(") && tokens.next(condition.from()) == condition.to()) {
      return conjuncts(tokens, new Span(condition.from() + 1, condition.to() - 1));
    }
    List<Span> terms = new ArrayList<>();
    int start = condition.from();
    int cases = 0;
    int betweens = 0;
    for (int i = start; i < condition.to(); i = tokens.next(i)) {
      cases += tokens.is(i, "CASE") ? 1 : tokens.is(i, "END") && cases > 0 ? -1 : 0;
      if (cases > 0) {
        continue;
      }
      if (tokens.is(i, "OR")
          || tokens.is(i, "XOR")
          || (tokens.dialect == Dialect.MYSQL && tokens.are(i, "|", "|"))) {
        return List.of(condition);
      } else if (tokens.is(i, "BETWEEN")) {
        betweens++;
      } else if (tokens.is(i, "AND") && betweens > 0) {
        betweens--;
      } else if (tokens.is(i, "AND")) {
        terms.addAll(conjuncts(tokens, new Span(start, i)));
        start = i + 1;
      }
    }
    terms.addAll(
        terms.isEmpty() ? List.of(condition) : conjuncts(tokens, new Span(start, condition.to())));
    return terms;
  }
}

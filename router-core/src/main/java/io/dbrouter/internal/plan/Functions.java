package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.dialect.Notation;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.util.Set;
import java.util.stream.IntStream;

/** Knows the expressions whose value depends on one row alone, and so is the same on any shard. */
final class Functions {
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
        && (call.window() || !dialect.spelling().isScalar(call.name()));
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
    boolean hasVariables = tokens.dialect().has(Notation.AT_VARIABLES);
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

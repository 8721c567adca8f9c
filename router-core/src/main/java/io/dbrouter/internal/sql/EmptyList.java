package io.dbrouter.internal.sql;

import io.dbrouter.internal.sql.Tokens.Span;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The broken SQL that a statement becomes when its collection of keys is empty. */
public final class EmptyList {
  private static final Set<String> CLAUSES = Expressions.words("GROUP ORDER LIMIT AND");
  private static final String WAY_OUT =
      "Skip the call when the collection is empty, or use an @AllShards method.";

  private final Tokens tokens;

  /**
   * Refuses a statement that would match rows all the same, as one with an optional filter does.
   */
  public EmptyList(String sql, Dialect dialect) {
    this.tokens = Tokenizer.tokenize(sql, dialect);
    if (!matchesNothing(new Span(0, tokens.size()))) {
      throw Expressions.refusal(
          tokens, 0, "A statement that has no keys, but may match rows,", WAY_OUT);
    }
  }

  /** Whether a list is missing from a condition that every row must meet. */
  private boolean matchesNothing(Span part) {
    boolean found = false;
    for (int i = part.from(); i < part.to(); i = tokens.next(i)) {
      if (tokens.is(i, "OR") || tokens.is(i, "UNION")) {
        return false;
      }
      found |=
          isBeforeGap(i, part.to())
              || (tokens.isOpen(i)
                  && !tokens.is(i - 1, "NOT")
                  && !tokens.is(i - 1, "IN")
                  && matchesNothing(new Span(i + 1, tokens.close(i))));
    }
    return found;
  }

  private boolean isBeforeGap(int i, int end) {
    return tokens.is(i, "IN")
        ? !tokens.is(i - 1, "NOT") && (!tokens.is(i + 1, "(") || tokens.is(i + 2, ")"))
        : (tokens.is(i, "WHERE") || tokens.is(i, "AND"))
            && (i + 1 == end || tokens.isAny(i + 1, CLAUSES));
  }

  /**
   * Whether the query's result is the 0 of a lone COUNT, rather than nothing. Refuses other totals
   * with a value.
   */
  public boolean countsZero() {
    if (!tokens.is(0, "SELECT") || tokens.split(0, tokens.size(), "GROUP").size() > 1) {
      return false;
    }
    int end = tokens.split(1, tokens.size(), "FROM").get(0).to();
    List<Span> items =
        tokens.split(1, end, ",").stream()
            .map(item -> SelectList.withoutAlias(tokens, item))
            .toList();
    if (items.size() == 1
        && tokens.is(1, "COUNT")
        && Expressions.isAggregate(tokens, items.get(0))) {
      return true;
    }
    boolean aggregates =
        IntStream.range(1, end)
            .anyMatch(i -> Expressions.isAggregate(tokens, new Span(i, tokens.next(i + 1))));
    if (aggregates
        && items.stream()
            .anyMatch(
                item ->
                    tokens.is(item.from(), "COUNT") || !Expressions.isAggregate(tokens, item))) {
      throw Expressions.refusal(tokens, 1, "The totals of an empty collection", WAY_OUT);
    }
    return false;
  }
}

package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** A query's own columns, and what the names and positions in its other clauses stand for. */
final class SelectList {
  private static final Set<String> NOT_ALIASES = Expressions.words("END NULL TRUE FALSE UNKNOWN");
  private static final Set<String> MODIFIERS =
      Expressions.words(
          "TOP SQL_CALC_FOUND_ROWS HIGH_PRIORITY STRAIGHT_JOIN SQL_NO_CACHE SQL_SMALL_RESULT SQL_BIG_RESULT SQL_BUFFER_RESULT ALL");

  private final Tokens tokens;
  private final List<Span> expressions = new ArrayList<>();
  private final Map<String, Span> byName = new HashMap<>();
  private final Set<String> aliases = new HashSet<>();
  private final Set<String> casts = new HashSet<>();
  private boolean hasStar;

  SelectList(Tokens tokens, Span list) {
    this.tokens = tokens;
    if (tokens.is(list.from(), "DISTINCT") || tokens.is(list.from(), "DISTINCTROW")) {
      throw Expressions.refusal(
          tokens, list.from(), "DISTINCT", "Use GROUP BY on the same columns.");
    } else if (tokens.isAny(list.from(), MODIFIERS)) {
      throw Expressions.unknown(tokens, list.from(), "This option of SELECT");
    }
    tokens.split(list.from(), list.to(), ",").forEach(this::add);
  }

  private void add(Span item) {
    int last = item.to() - 1;
    if (item.length() == 0) {
      throw tokens.unclear(item.from(), "a column is expected");
    }
    if (tokens.is(last, "*")) {
      hasStar = true;
      return;
    }
    Span expression = withoutAlias(tokens, item);
    expressions.add(expression);
    boolean isColumn = Expressions.isColumn(tokens, expression);
    if (expression.to() <= last || isColumn) {
      String name =
          tokens.kind(last) == Kind.STRING
              ? Tables.fold(tokens.name(last).replace("'", ""))
              : tokens.foldedName(last);
      byName.putIfAbsent(name, expression);
      if (!isColumn || !tokens.foldedName(expression.to() - 1).equals(name)) {
        aliases.add(name);
      }
    } else if (tokens.dialect == Dialect.POSTGRESQL) {
      nameAfterCastColumn(expression);
    }
  }

  /** PostgreSQL names a cast after its column, and ORDER BY then means the cast. */
  private void nameAfterCastColumn(Span expression) {
    boolean isCast = tokens.is(expression.from(), "CAST");
    int column =
        IntStream.range(expression.from() + (isCast ? 1 : 0), expression.to())
            .filter(i -> !tokens.is(i, "("))
            .findFirst()
            .orElse(expression.from());
    int last = tokens.lastName(column);
    if (tokens.isName(column) && (isCast ? tokens.is(last + 1, "AS") : tokens.is(last + 1, "::"))) {
      casts.add(tokens.foldedName(last));
    }
  }

  static Span withoutAlias(Tokens tokens, Span item) {
    int last = item.to() - 1;
    if (item.length() > 2 && tokens.is(last - 1, "AS")) {
      return new Span(item.from(), last - 1);
    }
    boolean followsAValue =
        item.length() > 1
            && tokens.kind(last - 1) != Kind.SYMBOL
            && !tokens.isAny(last - 1, Expressions.OPERATORS)
            && !tokens.is(last - 2, "INTERVAL");
    return followsAValue && tokens.isName(last) && !tokens.isAny(last, NOT_ALIASES)
        ? new Span(item.from(), last)
        : item;
  }

  /** Without the stars. */
  List<Span> expressions() {
    return expressions;
  }

  boolean hasStar() {
    return hasStar;
  }

  /** The expression behind a term of ORDER BY or GROUP BY. */
  Span resolve(Span term, boolean groups) {
    int first = term.from();
    if (term.length() == 1 && tokens.kind(first) == Kind.NUMBER) {
      int position =
          tokens.name(first).matches("\\d{1,4}") ? Integer.parseInt(tokens.name(first)) : 0;
      if (hasStar || position < 1 || position > expressions.size()) {
        throw Expressions.refusal(tokens, first, "This position", "Name the column.");
      }
      return expressions.get(position - 1);
    }
    if (IntStream.range(first, term.to()).noneMatch(tokens::isName)) {
      throw Expressions.refusal(
          tokens, first, "A constant or a parameter in ORDER BY or GROUP BY", "Name a column.");
    }
    Span named = term.length() == 1 ? byName.get(tokens.foldedName(first)) : null;
    boolean unclear =
        named == null
            ? (term.length() == 1 && !groups && casts.contains(tokens.foldedName(first)))
                || (!Expressions.isAggregate(tokens, term) && usesAlias(term))
            : groups
                && aliases.contains(tokens.foldedName(first))
                && names(named)
                    .anyMatch(i -> tokens.foldedName(i).equals(tokens.foldedName(first)));
    if (unclear) { // products differ in which of the two it means
      throw Expressions.refusal(
          tokens,
          first,
          "A name that may be an alias or a column",
          "Use the alias by itself, and give it a name that no column has.");
    }
    return named == null ? term : named;
  }

  private boolean usesAlias(Span expression) {
    return names(expression)
        .anyMatch(i -> !tokens.is(i - 1, ".") && aliases.contains(tokens.foldedName(i)));
  }

  /** The tokens that may be columns. */
  private IntStream names(Span expression) {
    return IntStream.range(expression.from(), expression.to())
        .filter(i -> tokens.isName(i) && !tokens.is(i + 1, "(") && !tokens.is(i + 1, "."));
  }
}

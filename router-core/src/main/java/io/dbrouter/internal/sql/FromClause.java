package io.dbrouter.internal.sql;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.sql.Tokens.Span;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Accepts tables whose joined rows always lie on one shard. */
final class FromClause {
  private static final Set<String> JOINS =
      Expressions.words("JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ,");
  private static final Set<String> AFTER_TABLE =
      Expressions.words(
          "JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ON USING USE FORCE IGNORE");
  private static final Set<String> HINTS = Expressions.words("USE FORCE IGNORE");

  private final Tokens tokens;
  private final Tables tables;
  private final int end;
  private final Map<String, Table> sources = new LinkedHashMap<>();
  private String latest = "";

  FromClause(Tokens tokens, Tables tables, Span clause) {
    this.tokens = tokens;
    this.tables = tables;
    this.end = clause.to();
    for (int i = table(clause.from()); i < end; ) {
      i = join(i);
    }
  }

  boolean isOneTable() {
    return sources.size() == 1;
  }

  private int table(int first) {
    int last = tokens.lastName(first);
    if (!tokens.isName(first) || tokens.isOpen(last + 1) || first >= end) {
      throw Expressions.refusal(
          tokens,
          first,
          "A subquery or a function in FROM",
          "Name sharded tables, joined on their keys.");
    }
    Table table = tables.find(tokens.name(last));
    if (table == null) {
      throw Expressions.refusal(
          tokens,
          first,
          "A table that db-router.tables does not list",
          "It lives in the default database: read it in a call of its own.");
    }
    int i = tokens.skip(last + 1, "AS");
    boolean aliased = i < end && tokens.isName(i) && !tokens.isAny(i, AFTER_TABLE);
    latest = tokens.foldedName(aliased ? i++ : last);
    sources.put(latest, table);
    while (tokens.isAny(i, HINTS) && tokens.is(i + 2, "(")) {
      i = tokens.next(i + 2);
    }
    return i;
  }

  private int join(int first) {
    boolean outer = tokens.is(first, "LEFT");
    int word = outer ? tokens.skip(first + 1, "OUTER") : tokens.skip(first, "INNER");
    if (!tokens.is(word, "JOIN")) {
      throw Expressions.refusal(
          tokens, first, "This kind of join", "Use JOIN or LEFT JOIN, on the tables' keys.");
    }
    List<Table> earlier = List.copyOf(sources.values());
    int condition = table(word + 1);
    Table joined = requireNonNull(sources.get(latest));
    if (outer && joined.split() && earlier.stream().noneMatch(Table::split)) {
      throw Expressions.refusal(
          tokens,
          first,
          "An outer join that keeps the rows of a table that is not split",
          "Start from the split table, or use an inner join.");
    }
    if (joined.column() == null) {
      throw Expressions.refusal(
          tokens,
          first,
          "A join of a table that has no key column",
          "Read that table in a call of its own.");
    }
    int next = condition;
    while (next < end
        && !(tokens.isAny(next, JOINS) && !(tokens.isName(next) && tokens.is(next + 1, "(")))) {
      next = tokens.next(next);
    }
    if (!(tokens.is(condition, "USING")
        ? usesKey(condition + 1, joined, earlier) && tokens.next(condition + 1) == next
        : tokens.is(condition, "ON") && equatesKeys(new Span(condition + 1, next)))) {
      throw Expressions.refusal(
          tokens,
          first,
          "A join that is not on the key",
          "Add the equality of both tables' key columns, as in ON a.user_id = b.user_id.");
    }
    return next;
  }

  private boolean usesKey(int open, Table joined, List<Table> earlier) {
    String key = joined.column();
    return key != null
        && tokens.is(open, "(")
        && earlier.stream().allMatch(table -> key.equalsIgnoreCase(table.column()))
        && tokens.items(open).stream()
            .anyMatch(column -> tokens.name(column.from()).equalsIgnoreCase(key));
  }

  private boolean equatesKeys(Span condition) {
    Expressions.checkRowWise(tokens, condition);
    return Expressions.conjuncts(tokens, condition).stream()
        .map(term -> tokens.split(term.from(), term.to(), "="))
        .anyMatch(
            sides -> {
              String left = keyOwner(sides.get(0));
              String right = sides.size() == 2 ? keyOwner(sides.get(1)) : null;
              return left != null && right != null && left.equals(latest) != right.equals(latest);
            });
  }

  /** The table whose key column this is, if it is one. */
  @Nullable Table keyedTable(Span column) {
    String owner = keyOwner(column);
    return owner == null ? null : sources.get(owner);
  }

  private @Nullable String keyOwner(Span column) {
    if (!Expressions.isColumn(tokens, column)) {
      return null;
    }
    int last = column.to() - 1;
    return sources.entrySet().stream()
        .filter(
            source ->
                tokens.name(last).equalsIgnoreCase(source.getValue().column())
                    && (column.length() == 1
                        || source.getKey().equals(tokens.foldedName(last - 2))))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(null);
  }
}

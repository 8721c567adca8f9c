package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.sql.Merge.Bound;
import io.dbrouter.internal.sql.SpanPlan.Item;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the statements that are known to be right when they run shard by shard, and no others.
 */
final class SpanParser {
  private static final Set<String> CLAUSES =
      Expressions.words(
          "FROM WHERE GROUP ORDER LIMIT OFFSET FETCH HAVING UNION EXCEPT INTERSECT MINUS WINDOW QUALIFY FOR LOCK INTO RETURNING SET WITH ;");
  private static final Set<String> INSERT_WORDS = Expressions.words("INSERT REPLACE IGNORE INTO");
  private static final Set<String> ROWS = Expressions.words("ROW ROWS");

  private final Tokens tokens;
  private final Tables tables;
  private final int end;
  private int at;
  private @Nullable Bound offset;
  private @Nullable Bound limit;

  SpanParser(Tokens tokens, Tables tables) {
    this.tokens = tokens;
    this.tables = tables;
    this.end = tokens.is(tokens.size() - 1, ";") ? tokens.size() - 1 : tokens.size();
  }

  SpanPlan parse() {
    if (tokens.hasCodeComment()) {
      throw Expressions.unknown(tokens, 0, "A comment that MySQL runs");
    }
    return switch (tokens.word(0)) {
      case "SELECT" -> select();
      case "UPDATE", "DELETE" -> change();
      case "INSERT", "REPLACE" -> insert();
      default -> throw Expressions.unknown(tokens, 0, "This kind of statement");
    };
  }

  /** The clause that these words start here, up to the next one; null if they do not stand here. */
  private @Nullable Span clause(String... words) {
    if (!tokens.are(at, words)) {
      return null;
    }
    int from = at + words.length;
    at = from;
    while (at < end
        && !(tokens.isAny(at, CLAUSES)
            && !tokens.is(at - 1, "AS")
            && !tokens.are(at - 1, "DISTINCT", "FROM"))) {
      at = tokens.next(at);
    }
    return new Span(from, at);
  }

  private Span required(String... words) {
    Span clause = clause(words);
    if (clause == null) {
      throw Expressions.unknown(tokens, at, "This form of statement");
    }
    return clause;
  }

  private SpanPlan select() {
    Span list = required("SELECT");
    FromClause from = new FromClause(tokens, tables, required("FROM"));
    Span where = clause("WHERE");
    Span groupBy = clause("GROUP", "BY");
    int afterGroups = at;
    Span orderBy = clause("ORDER", "BY");
    int afterOrder = at;
    page();
    if (tokens.is(at, "HAVING")) {
      throw Expressions.refusal(
          tokens, at, "HAVING", "Select the aggregate, and filter the groups in Java.");
    }
    checkEnd();
    MergePlanner planner = new MergePlanner(tokens, list);
    Merge merge = planner.plan(groupBy, orderBy, offset, limit);
    Fragment columns =
        Fragment.join("", List.of(Fragment.of(tokens, 0, list.to()), planner.hiddenColumns()));
    // Groups can be sorted only once they are complete.
    return plan(
        columns,
        new Span(list.to(), merge.groups() == null ? afterOrder : afterGroups),
        from,
        where,
        merge);
  }

  private void page() {
    for (int before = -1; before < at; ) {
      before = at;
      if (limit == null && tokens.is(at, "LIMIT")) {
        limit = bound(at + 1);
        if (tokens.is(at, ",")) {
          offset = limit;
          limit = bound(at + 1);
        }
      } else if (offset == null && tokens.is(at, "OFFSET")) {
        offset = bound(at + 1);
        at = tokens.skipAll(at, ROWS);
      } else if (limit == null
          && tokens.is(at, "FETCH")
          && tokens.isAny(at + 3, ROWS)
          && tokens.is(at + 4, "ONLY")) {
        limit = bound(at + 2);
        at += 2;
      }
    }
  }

  private Bound bound(int token) {
    at = token + 1;
    if (tokens.kind(token) == Kind.PARAMETER) {
      return new Bound(null, tokens.parameter(token));
    } else if (tokens.kind(token) == Kind.NUMBER && tokens.name(token).matches("\\d{1,20}")) {
      return new Bound(new BigDecimal(tokens.name(token)), -1);
    }
    throw Expressions.refusal(
        tokens, token, "A computed LIMIT or OFFSET", "Give a number or a parameter.");
  }

  private void checkEnd() {
    if (at < end) {
      throw Expressions.unknown(tokens, at, "This clause");
    }
  }

  private SpanPlan change() {
    boolean updates = tokens.is(0, "UPDATE");
    Span target = updates ? required("UPDATE") : required("DELETE", "FROM");
    FromClause from = new FromClause(tokens, tables, target);
    if (!from.isOneTable()) {
      throw Expressions.unknown(tokens, target.from(), "A write with a join");
    }
    if (updates) {
      Span assignments = required("SET");
      Expressions.checkRowWise(tokens, assignments);
      for (Span assignment : tokens.split(assignments.from(), assignments.to(), ",")) {
        if (!tokens.isName(assignment.from())
            || from.keyedTable(new Span(assignment.from(), tokens.lastName(assignment.from()) + 1))
                != null) {
          throw Expressions.refusal(
              tokens,
              assignment.from(),
              "A change of the key, or of a row of columns,",
              "Set other columns, each by itself.");
        }
      }
    }
    Span where = clause("WHERE");
    if (tokens.is(at, "LIMIT") || tokens.is(at, "ORDER") || tokens.is(at, "FETCH")) {
      throw Expressions.refusal(
          tokens,
          at,
          "A write with LIMIT or ORDER BY",
          "Select the rows' keys first, or limit each shard with ShardRouter.forEachShard.");
    }
    checkEnd();
    return plan(Fragment.of(""), new Span(0, end), from, where, null);
  }

  /** Cuts the rest of the statement around its {@code key IN} list, if it has one. */
  private SpanPlan plan(
      Fragment start, Span rest, FromClause from, @Nullable Span where, @Nullable Merge merge) {
    if (where != null) {
      Expressions.checkRowWise(tokens, where);
      for (Span term : Expressions.conjuncts(tokens, where)) {
        int in = tokens.lastName(term.from()) + 1;
        Table table = from.keyedTable(new Span(term.from(), in));
        if (table != null && tokens.are(in, "IN", "(") && tokens.next(in + 1) == term.to()) {
          List<Item> items =
              tokens.items(in + 1).stream().map(value -> item(value, table, value)).toList();
          return new SpanPlan(
              false,
              Fragment.join(" ", List.of(start, Fragment.of(tokens, rest.from(), in + 2))),
              items,
              Fragment.of(tokens, term.to() - 1, rest.to()),
              merge);
        }
      }
    }
    return new SpanPlan(
        false,
        Fragment.join(" ", List.of(start, Fragment.of(tokens, rest.from(), rest.to()))),
        null,
        Fragment.of(""),
        merge);
  }

  private Item item(Span sql, Table table, @Nullable Span key) {
    return new Item(
        Fragment.of(tokens, sql.from(), sql.to()),
        key == null ? null : new KeyFinder(tokens).use(table, KeyUse.Role.SEARCHED, -1, key));
  }

  private SpanPlan insert() {
    int name = tokens.skipAll(0, INSERT_WORDS);
    int columns = tokens.lastName(name) + 1;
    int values = tokens.isOpen(columns) ? tokens.next(columns) : columns;
    Table table = tokens.isName(name) ? tables.find(tokens.name(columns - 1)) : null;
    if (table == null || !(tokens.is(values, "VALUES") || tokens.is(values, "VALUE"))) {
      throw Expressions.refusal(
          tokens,
          values,
          "An insert without VALUES, or into an unlisted table,",
          "Write INSERT INTO table (columns) VALUES (...), (...).");
    }
    int position =
        tokens.isOpen(columns)
            ? new KeyFinder(tokens).keyPosition(table, tokens.items(columns))
            : -1;
    List<Item> rows = new ArrayList<>();
    at = values;
    do {
      int open = tokens.skip(at + 1, "ROW");
      if (!tokens.is(open, "(")) {
        throw tokens.unclear(open, "a row is expected");
      }
      List<Span> cells = tokens.items(open);
      rows.add(
          item(
              new Span(at + 1, tokens.next(open)),
              table,
              (position >= 0 && position < cells.size()) ? cells.get(position) : null));
      at = tokens.next(open);
    } while (tokens.is(at, ","));
    for (int i = values; i < end; i++) {
      if (tokens.is(i, "SELECT")
          || tokens.is(i, "RETURNING")
          || tokens.is(i, ";")
          || tokens.is(i, "@")) {
        throw Expressions.refusal(
            tokens,
            i,
            "A subquery, a variable, RETURNING or a second statement in an insert",
            "Pass the values in, and get keys with useGeneratedKeys.");
      }
    }
    return new SpanPlan(
        true, Fragment.of(tokens, 0, values + 1), rows, Fragment.of(tokens, at, end), null);
  }
}

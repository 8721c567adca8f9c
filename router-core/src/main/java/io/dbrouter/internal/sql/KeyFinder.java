package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.sql.KeyUse.Role;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the parameters and literals that a statement stores in a key column or searches it for. */
final class KeyFinder {
  private static final Set<String> CLAUSE_ENDS =
      Set.of(
          "WHERE",
          "GROUP",
          "ORDER",
          "HAVING",
          "LIMIT",
          "OFFSET",
          "FETCH",
          "FOR",
          "LOCK",
          "UNION",
          "EXCEPT",
          "INTERSECT",
          "MINUS",
          "WINDOW",
          "QUALIFY",
          "RETURNING",
          "JOIN",
          "INNER",
          "LEFT",
          "RIGHT",
          "FULL",
          "CROSS",
          "NATURAL",
          "STRAIGHT_JOIN",
          "ON",
          "SET",
          "WHEN",
          "FROM",
          "INTO",
          "SELECT");

  /** These end a clause wherever they stand, so no token is read for two clauses. */
  private static final Set<String> CLAUSE_STARTS = Set.of("WHERE", "ON", "SET");

  private static final Set<String> OPERATORS =
      Set.of(
          "AND",
          "OR",
          "=",
          "<",
          ">",
          "+",
          "-",
          "*",
          "/",
          "%",
          "|",
          ",",
          "NOT",
          "DISTINCT",
          "LIKE",
          "BETWEEN");
  private static final Set<String> BEFORE_ROWS =
      Set.of("OVERRIDING", "SYSTEM", "USER", "DIRECT", "SORTED", "VALUE", "VALUES");
  private static final int LONGEST_NUMBER = 100;

  private final Tokens tokens;
  private final List<KeyUse> uses = new ArrayList<>();

  /** Clauses are read last, when every block knows all its tables. */
  private final List<Runnable> clauses = new ArrayList<>();

  KeyFinder(Tokens tokens) {
    this.tokens = tokens;
  }

  List<KeyUse> find() {
    clauses.forEach(Runnable::run);
    return List.copyOf(uses);
  }

  /** An insert whose column list opens at {@code columns}, or has none if that is negative. */
  void insert(Table table, int columns, int from, int end) {
    if (table.column() == null) {
      return;
    }
    int position = columns < 0 ? -1 : keyPosition(table, tokens.items(columns));
    boolean omitted =
        columns >= 0
            ? position < 0
            : tokens.are(from, "DEFAULT", "VALUES")
                || (tokens.is(from, "SET")
                    && keyPosition(table, assignedColumns(from + 1, end)) < 0);
    if (omitted) {
      uses.add(new KeyUse(table, Role.OMITTED, -1, -1, null));
      return;
    }
    int i =
        tokens.skipAll(tokens.are(from, "KEY", "(") ? tokens.next(from + 1) : from, BEFORE_ROWS);
    if (tokens.is(i - 1, "VALUES") || tokens.is(i - 1, "VALUE")) {
      rows(table, position, i);
    } else if (tokens.are(i, "(", "VALUES")) {
      rows(table, position, i + 2);
    }
  }

  private void rows(Table table, int position, int first) {
    for (int open = tokens.skip(first, "ROW"); tokens.isOpen(open); ) {
      List<Span> values = tokens.items(open);
      for (int i = 0; i < values.size(); i++) {
        if (position < 0 || i == position) {
          value(table, Role.INSERTED, position < 0 ? i : -1, values.get(i));
        }
      }
      open = tokens.is(tokens.next(open), ",") ? tokens.skip(tokens.next(open) + 1, "ROW") : -1;
    }
  }

  int keyPosition(Table table, List<Span> columns) {
    for (int i = 0; i < columns.size(); i++) {
      int last = columns.get(i).to() - 1;
      if (tokens.isName(last) && tokens.name(last).equalsIgnoreCase(table.column())) {
        return i;
      }
    }
    return -1;
  }

  private List<Span> assignedColumns(int from, int end) {
    return tokens.split(from, clauseEnd(from, end), ",").stream()
        .map(item -> new Span(item.from(), tokens.lastName(item.from()) + 1))
        .toList();
  }

  /** A SET list. Its bare columns are the target's, if the statement has just one. */
  void assignments(Block block, Block.@Nullable Source target, Role role, int from, int end) {
    Block scope = target == null ? block : new Block(block);
    if (target != null) {
      scope.add("", target);
    }
    clauses.add(
        () -> {
          for (Span item : tokens.split(from, clauseEnd(from, end), ",")) {
            List<Span> sides = tokens.split(item.from(), item.to(), "=");
            if (sides.size() == 2) {
              Span left = sides.get(0);
              boolean colon = tokens.is(left.to() - 1, ":"); // MySQL's :=
              pair(scope, role, colon ? new Span(left.from(), left.to() - 1) : left, sides.get(1));
            }
          }
        });
  }

  void condition(Block block, int from, int end) {
    clauses.add(() -> terms(block, from, clauseEnd(from, end)));
  }

  private int clauseEnd(int from, int end) {
    int cases = 0;
    int i = from;
    for (; i < end && !tokens.isAny(i, CLAUSE_STARTS); i = tokens.next(i)) {
      cases = caseDepth(i, cases);
      // After an operator, such a word is a column or a function: OFFSET, LEFT(...).
      if (cases == 0
          && i > from
          && tokens.isAny(i, CLAUSE_ENDS)
          && !tokens.isAny(i - 1, OPERATORS)
          && !tokens.are(i - 2, "NEXT", "VALUE", "FOR")) {
        break;
      }
    }
    return i;
  }

  private int caseDepth(int i, int depth) {
    return tokens.is(i, "CASE") ? depth + 1 : tokens.is(i, "END") && depth > 0 ? depth - 1 : depth;
  }

  /** Under OR too: a term that names another shard's key would silently miss its rows. */
  private void terms(Block block, int from, int to) {
    int start = from;
    int cases = 0;
    for (int i = from; i < to; i = tokens.next(i)) {
      cases = caseDepth(i, cases);
      int connective = cases == 0 ? connectiveLength(i) : 0;
      if (connective > 0 && i >= start) {
        term(block, new Span(start, i));
        start = i + connective;
      }
    }
    term(block, new Span(start, to));
  }

  /** How many tokens join two terms here. A comma ends an ON clause in a list of tables. */
  private int connectiveLength(int i) {
    if (tokens.dialect == Dialect.MYSQL && tokens.are(i, "&", "&")) {
      return 2;
    }
    return tokens.is(i, "AND") || tokens.is(i, "OR") || tokens.is(i, ",") ? 1 : 0;
  }

  private void term(Block block, Span term) {
    if (isBracketed(term)) {
      if (!QueryScanner.startsQuery(tokens, term.from() + 1)) {
        terms(block, term.from() + 1, term.to() - 1);
      }
      return;
    }
    for (int i = term.from(); i < term.to(); i = tokens.next(i)) {
      Span left = new Span(term.from(), i);
      int operator = tokens.are(i, "<", "=", ">") ? 3 : 1;
      Span right = new Span(i + operator, term.to());
      if (tokens.is(i, "=") || operator == 3) {
        pair(block, Role.SEARCHED, left, right);
        pair(block, Role.SEARCHED, right, left);
        return;
      }
      if (tokens.is(i, "IN")
          && isBracketed(right)
          && !QueryScanner.startsQuery(tokens, right.from() + 1)) {
        List<@Nullable Table> keyed = keyedColumns(block, left);
        tokens.items(right.from()).forEach(item -> values(keyed, Role.SEARCHED, item));
        return;
      }
    }
  }

  private void pair(Block block, Role role, Span columns, Span values) {
    values(keyedColumns(block, columns), role, values);
  }

  /** For a column, or each of a row of columns: the table whose key it is, else null. */
  private List<@Nullable Table> keyedColumns(Block block, Span columns) {
    List<@Nullable Table> keyed = new ArrayList<>();
    for (Span column : isBracketed(columns) ? tokens.items(columns.from()) : List.of(columns)) {
      keyed.add(keyedTable(block, column));
    }
    return keyed;
  }

  private void values(List<@Nullable Table> keyed, Role role, Span values) {
    Span row = new Span(tokens.skip(values.from(), "ROW"), values.to());
    List<Span> items =
        keyed.size() > 1 && isBracketed(row) ? tokens.items(row.from()) : List.of(values);
    for (int i = 0; i < items.size() && items.size() == keyed.size(); i++) {
      Table table = keyed.get(i);
      if (table != null) {
        value(table, role, -1, items.get(i));
      }
    }
  }

  private @Nullable Table keyedTable(Block block, Span column) {
    int last = column.to() - 1;
    if (!tokens.isName(column.from()) || tokens.lastName(column.from()) != last) {
      return null;
    }
    Table table =
        (last > column.from()
                ? block.resolve(tokens.foldedName(last - 2))
                : block.withKeyColumn(tokens.foldedName(last)))
            .table();
    return table != null && tokens.name(last).equalsIgnoreCase(table.column()) ? table : null;
  }

  private boolean isBracketed(Span span) {
    return tokens.is(span.from(), "(") && tokens.next(span.from()) == span.to();
  }

  private void value(Table table, Role role, int position, Span written) {
    KeyUse use = use(table, role, position, written);
    if (use != null) {
      uses.add(use);
    }
  }

  /** Null if the value is computed. */
  @Nullable KeyUse use(Table table, Role role, int position, Span written) {
    Span value = bare(written);
    int last = value.to() - 1;
    boolean alone = value.length() == 1;
    boolean signed =
        value.length() == 2 && (tokens.is(value.from(), "-") || tokens.is(value.from(), "+"));
    if (alone && tokens.kind(last) == Kind.PARAMETER) {
      return new KeyUse(table, role, position, tokens.parameter(last), null);
    } else if (alone && (tokens.is(last, "NULL") || tokens.is(last, "DEFAULT"))) {
      return new KeyUse(table, tokens.is(last, "NULL") ? role : Role.OMITTED, position, -1, null);
    } else if ((alone || signed) && tokens.kind(last) == Kind.NUMBER && isShort(last)) {
      BigDecimal number = new BigDecimal(tokens.text(last, last + 1));
      return new KeyUse(
          table, role, position, -1, tokens.is(value.from(), "-") ? number.negate() : number);
    }
    String text =
        (alone || (value.length() == 2 && tokens.is(value.from(), "N"))) ? plainText(last) : null;
    return text == null ? null : new KeyUse(table, role, position, -1, text);
  }

  private boolean isShort(int number) {
    String text = tokens.text(number, number + 1);
    return text.length() <= LONGEST_NUMBER && text.indexOf('e') < 0 && text.indexOf('E') < 0;
  }

  /** A value without the brackets and the casts around it. */
  private Span bare(Span written) {
    Span value = written;
    while (value.length() > 2) {
      int first = value.from();
      int after = tokens.next(first);
      if (isBracketed(value)) {
        value = new Span(first + 1, value.to() - 1);
      } else if (tokens.is(first, "CAST") && isBracketed(new Span(first + 1, value.to()))) {
        value = tokens.split(first + 2, value.to() - 1, "AS").get(0);
      } else if (tokens.is(after, "::") && isType(after + 1, value.to())) {
        value = new Span(first, after);
      } else {
        break;
      }
    }
    return value;
  }

  /** As in {@code bigint} and {@code varchar(32)}. */
  private boolean isType(int from, int to) {
    return tokens.isName(from) && (from + 1 == to || isBracketed(new Span(from + 1, to)));
  }

  /** A string literal's text, unless it needs more than doubled quotes undone. */
  private @Nullable String plainText(int token) {
    String text = tokens.text(token, token + 1);
    String quote = text.substring(0, 1);
    boolean mysql = tokens.dialect == Dialect.MYSQL;
    if (!(quote.equals("'") || (mysql && quote.equals("\""))) || (mysql && text.contains("\\"))) {
      return null;
    }
    return text.substring(1, text.length() - 1).replace(quote + quote, quote);
  }
}

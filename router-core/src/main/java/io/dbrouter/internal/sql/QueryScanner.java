package io.dbrouter.internal.sql;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.sql.Block.Source;
import io.dbrouter.internal.sql.KeyUse.Role;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Walks a query or a data change at one depth of brackets, and tells tables from aliases, CTEs and
 * columns. Each bracket gets a scanner of its own. A method that takes a token's index returns the
 * index to go on from.
 */
final class QueryScanner {
  private static final Set<String> QUERY_STARTS = Set.of("SELECT", "WITH", "VALUES", "TABLE");
  private static final Set<String> MODIFIERS =
      Set.of("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE");
  private static final Set<String> LOCK_STRENGTH = Set.of("UPDATE", "SHARE", "NO", "KEY");
  private static final Set<String> AFTER_NTH_VALUE = Set.of("OVER", "RESPECT", "IGNORE");
  private static final Set<String> HINTS = Set.of("USE", "FORCE", "IGNORE");
  private static final Set<String> HINT_WORDS =
      Set.of("INDEX", "KEY", "FOR", "JOIN", "ORDER", "GROUP", "BY");
  private static final Set<String> NOT_ALIASES =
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
          "JOIN",
          "INNER",
          "LEFT",
          "RIGHT",
          "FULL",
          "CROSS",
          "NATURAL",
          "STRAIGHT_JOIN",
          "ON",
          "USING",
          "SET",
          "VALUES",
          "SELECT",
          "RETURNING",
          "USE",
          "FORCE",
          "IGNORE",
          "TABLESAMPLE",
          "WITH",
          "INTO",
          "WHEN",
          "KEY",
          "FROM");

  private final Findings findings;
  private final Tokens tokens;
  private final int end;

  /** What encloses each SELECT at this depth. */
  private Block enclosing;

  private Block block;

  /** Where a statement's verb may stand: at the start, or after WITH. */
  private int head;

  /** False inside a function's brackets, where FROM is only a separator. */
  private boolean inStatement;

  /** Whether a comma leads to another table. */
  private boolean inTableList;

  private boolean usingListsTables;
  private boolean sawWith;
  private @Nullable Block changeBlock;

  /** What the statement changes; null in MySQL's UPDATE, which may change any of its tables. */
  private @Nullable Source target;

  private QueryScanner(Findings findings, int from, int end, Block enclosing) {
    this.findings = findings;
    this.tokens = findings.tokens;
    this.head = from;
    this.end = end;
    this.enclosing = enclosing;
    this.block = enclosing;
  }

  static void scan(Findings findings, int from, int to, Block enclosing) {
    new QueryScanner(findings, from, to, enclosing).walk(from);
  }

  static boolean startsQuery(Tokens tokens, int i) {
    return tokens.isAny(i, QUERY_STARTS);
  }

  private void walk(int from) {
    for (int i = from; i < end; ) {
      i = step(i);
    }
  }

  private int step(int i) {
    if (tokens.isOpen(i)) {
      return brackets(i, block);
    }
    if (tokens.isName(i) && tokens.is(i + 1, ".")) {
      return qualifiedColumn(i);
    }
    if (i == head && startsChange(i)) {
      return change(i);
    }
    return switch (tokens.word(i)) {
      case "SELECT" -> select(i + 1);
      // PostgreSQL allows a keyword as a label: SELECT 1 AS table FROM ...
      case "TABLE" ->
          tokens.isName(i + 1) && !tokens.is(i + 1, "FROM") ? table(select(i + 1), false) : i + 1;
      case "WITH" -> with(i);
      case "AS" -> tokens.isName(i + 1) && !startsQuery(tokens, i + 1) ? i + 2 : i + 1;
      default -> inStatement ? clause(i) : i + 1;
    };
  }

  private int clause(int i) {
    return switch (tokens.word(i)) {
      case "FROM" -> isPartOfOperator(i) ? i + 1 : source(i + 1);
      case "JOIN" -> {
        usingListsTables = false;
        yield source(i + 1);
      }
      case ",", "STRAIGHT_JOIN" -> inTableList ? source(i + 1) : i + 1;
      case "USING" -> using(i);
      case "ON" -> on(i);
      case "WHERE" -> {
        findings.keys.condition(block, i + 1, end);
        yield leaveTableList(i + 1);
      }
      case "SET" ->
          changeBlock == null || tokens.is(i - 1, "CHARACTER")
              ? i + 1
              : assignments(Role.ASSIGNED, i + 1);
      case "INSERT" ->
          tokens.is(i - 1, "THEN") && changeBlock != null ? insertedRows(i + 1) : i + 1;
      case "FOR" -> tokens.isAny(i + 1, LOCK_STRENGTH) ? lock(i + 1) : i + 1;
      case "LOCK" -> tokens.are(i + 1, "IN", "SHARE") ? lock(i + 2) : i + 1;
      case "INTO" -> into(i + 1);
      case "GROUP", "ORDER" -> tokens.is(i + 1, "BY") ? leaveTableList(i + 2) : i + 1;
      case "WHEN" ->
          tokens.is(tokens.skip(i + 1, "NOT"), "MATCHED") && changeBlock != null
              ? leaveTableList(i + 1)
              : i + 1;
      case "RETURNING" -> changeBlock == null ? i + 1 : backToChange(i + 1);
      case "QUALIFY", "MINUS" -> tokens.dialect == Dialect.H2 ? leaveTableList(i + 1) : i + 1;
      case "HAVING", "LIMIT", "WINDOW", "UNION", "EXCEPT", "INTERSECT" -> leaveTableList(i + 1);
      default -> i + 1;
    };
  }

  private int leaveTableList(int next) {
    inTableList = false;
    usingListsTables = false;
    return next;
  }

  private int brackets(int open, Block scope) {
    scan(findings, open + 1, tokens.close(open), scope);
    return tokens.next(open);
  }

  private int qualifiedColumn(int first) {
    int last = tokens.lastName(first);
    if (tokens.are(last + 1, ".", "*")) {
      findings.reference(last, block);
    } else if (last > first && !tokens.is(last + 1, "(")) {
      findings.reference(last - 2, block);
    }
    return last + 1;
  }

  private int select(int next) {
    block = new Block(enclosing);
    inStatement = true;
    return leaveTableList(next);
  }

  /** As in {@code IS DISTINCT FROM} and {@code NTH_VALUE(x, 2) FROM FIRST OVER}. */
  private boolean isPartOfOperator(int from) {
    return tokens.are(from - 2, "IS", "DISTINCT")
        || tokens.are(from - 3, "IS", "NOT", "DISTINCT")
        || ((tokens.is(from + 1, "FIRST") || tokens.is(from + 1, "LAST"))
            && tokens.isAny(from + 2, AFTER_NTH_VALUE));
  }

  private int with(int with) {
    boolean recursive = tokens.is(with + 1, "RECURSIVE");
    List<Span> definitions = new ArrayList<>(); // from a name to its body's bracket
    int next = with + 1;
    for (int name = recursive ? with + 2 : with + 1; commonTableBody(name) > 0; name = next + 1) {
      definitions.add(new Span(name, commonTableBody(name)));
      next = skipSearchAndCycle(tokens.next(commonTableBody(name)));
      if (!tokens.is(next, ",")) {
        break;
      }
    }
    if (definitions.isEmpty()) {
      if (with == head) {
        throw tokens.unclear(with, "a name and AS (...) are expected after WITH");
      }
      return next; // WITH ROLLUP, WITH TIME ZONE and the like
    }
    if (sawWith) {
      throw tokens.unclear(with, "a second WITH stands outside brackets");
    }
    sawWith = true;
    // Without RECURSIVE, a body sees only the names before it: its own name is still the table.
    Block scope = new Block(enclosing);
    if (recursive) {
      definitions.forEach(each -> scope.addCommonTable(tokens.foldedName(each.from())));
    }
    for (Span definition : definitions) {
      brackets(definition.to(), scope);
      scope.addCommonTable(tokens.foldedName(definition.from()));
    }
    enclosing = scope;
    block = scope;
    head = changeBlock == null ? next : head;
    return next;
  }

  private int commonTableBody(int name) {
    int as = tokens.isOpen(name + 1) ? tokens.next(name + 1) : name + 1;
    int body = tokens.skip(tokens.skip(as + 1, "NOT"), "MATERIALIZED");
    return tokens.isName(name) && tokens.is(as, "AS") && tokens.isOpen(body) ? body : -1;
  }

  /** PostgreSQL's {@code SEARCH ... SET column} and {@code CYCLE ... USING column}. */
  private int skipSearchAndCycle(int from) {
    int i = from;
    while (tokens.is(i, "SEARCH") || tokens.is(i, "CYCLE")) {
      String last = tokens.is(i, "SEARCH") ? "SET" : "USING";
      while (i < end && !tokens.is(i, last)) {
        i = tokens.next(i);
      }
      i = Math.min(end, i + 2);
    }
    return i;
  }

  /** These verbs are also functions, or allowed as columns' names. */
  private boolean startsChange(int i) {
    return switch (tokens.word(i)) {
      case "INSERT", "REPLACE", "DELETE" -> tokens.isName(i + 1);
      case "UPDATE" -> tokens.isName(i + 1) || tokens.isOpen(i + 1);
      case "MERGE" -> tokens.is(i + 1, "INTO");
      default -> false;
    };
  }

  private int change(int verb) {
    findings.writes();
    inStatement = true;
    block = new Block(enclosing);
    changeBlock = block;
    int i = skipTop(tokens.skipAll(verb + 1, MODIFIERS));
    return switch (tokens.word(verb)) {
      case "UPDATE" -> tokens.dialect == Dialect.MYSQL ? source(i) : table(skipOnly(i), true);
      case "DELETE" -> delete(i);
      case "MERGE" -> {
        usingListsTables = true;
        yield insertedRows(table(skipOnly(i + 1), true));
      }
      default -> insert(tokens.skip(i, "INTO"));
    };
  }

  private int insert(int name) {
    Table table = findings.table(name);
    int last = tokens.lastName(name);
    int i = skipPartitions(last + 1);
    boolean aliased = tokens.is(i, "AS") && tokens.isName(i + 1);
    target = new Source(table, aliased);
    block.add(tokens.foldedName(aliased ? i + 1 : last), target);
    enclosing = block; // an upsert's clauses follow the SELECT, and name the target
    int rows = insertedRows(aliased ? i + 2 : i);
    return tokens.is(rows, "SET") ? assignments(Role.INSERTED, rows + 1) : rows;
  }

  private int insertedRows(int i) {
    boolean hasColumns = tokens.isOpen(i) && !tokens.isOpen(i + 1) && !startsQuery(tokens, i + 1);
    int next = hasColumns ? brackets(i, block) : i;
    Table table = targetTable();
    if (table != null) {
      findings.keys.insert(table, hasColumns ? i : -1, next, end);
    }
    return next;
  }

  private @Nullable Table targetTable() {
    return target == null ? null : target.table();
  }

  private int delete(int i) {
    int list = tokens.skip(i, "FROM");
    int after = list;
    while (tokens.isName(after)) {
      after = tokens.skip(tokens.lastName(after) + 1, ".", "*");
      if (!tokens.is(after, ",")) {
        break;
      }
      after++;
    }
    // MySQL's DELETE a FROM ... and DELETE FROM a USING ... only point at tables that follow.
    if (list == i
        ? tokens.is(after, "FROM")
        : tokens.dialect == Dialect.MYSQL && tokens.is(after, "USING")) {
      references(list);
      return source(after + 1);
    }
    usingListsTables = true;
    return table(skipOnly(list), true);
  }

  private int references(int from) {
    int i = from;
    while (tokens.isName(i)) {
      findings.reference(tokens.lastName(i), block);
      i = tokens.skip(tokens.lastName(i) + 1, ".", "*");
      if (!tokens.is(i, ",")) {
        break;
      }
      i++;
    }
    return i;
  }

  private int using(int i) {
    if (!usingListsTables) {
      return i + 1;
    }
    usingListsTables = false;
    return source(i + 1);
  }

  private int on(int i) {
    if (tokens.are(i + 1, "DUPLICATE", "KEY", "UPDATE")) {
      return assignments(Role.ASSIGNED, i + 4);
    }
    if (changeBlock != null
        && tokens.is(i + 1, "CONFLICT")
        && (tokens.isOpen(i + 2) || tokens.is(i + 2, "ON") || tokens.is(i + 2, "DO"))) {
      Table table = targetTable();
      if (tokens.are(i + 2, "ON", "CONSTRAINT") && table != null && table.split()) {
        throw tokens.unclear(
            i + 2, "each physical table has its own name for a constraint, so list its columns");
      }
      return backToChange(i + 2);
    }
    if (inTableList) {
      findings.keys.condition(block, i + 1, end);
    }
    return i + 1;
  }

  private int backToChange(int next) {
    block = requireNonNull(changeBlock);
    return leaveTableList(next);
  }

  private int assignments(Role role, int from) {
    findings.keys.assignments(changeBlock == null ? block : changeBlock, target, role, from, end);
    return leaveTableList(from);
  }

  private int lock(int strength) {
    findings.writes();
    int i = tokens.skipAll(strength, LOCK_STRENGTH);
    return leaveTableList(tokens.is(i, "OF") ? references(i + 1) : i);
  }

  /** SELECT INTO fills variables or a file in MySQL, and creates a table in PostgreSQL. */
  private int into(int next) {
    if (tokens.dialect == Dialect.POSTGRESQL) {
      throw tokens.unclear(next - 1, "SELECT INTO is not routed, unlike CREATE TABLE ... AS");
    }
    findings.writes();
    return leaveTableList(next);
  }

  /** One item of a FROM list. */
  private int source(int from) {
    inTableList = true;
    boolean lateral = tokens.is(from, "LATERAL");
    int i = skipOnly(lateral ? from + 1 : from);
    if (tokens.isOpen(i)) {
      // Only a lateral subquery sees the tables beside it.
      Block scope = lateral ? block : enclosing;
      return alias(
          startsQuery(tokens, i + 1) ? brackets(i, scope) : bracketedJoin(i, scope), -1, null);
    }
    if (tokens.is(i, "VALUES")) {
      return alias(bareRows(i), -1, null);
    }
    int last = tokens.lastName(i);
    // H2's FINAL TABLE (...), and PostgreSQL's ROWS FROM (...)
    int open = tokens.is(last + 1, "TABLE") || tokens.are(i, "ROWS", "FROM") ? last + 2 : last + 1;
    if (tokens.isName(i) && tokens.is(open, "(")) {
      return alias(tokens.skip(brackets(open, block), "WITH", "ORDINALITY"), last, null);
    }
    return table(i, false);
  }

  /** H2's {@code FROM VALUES (1, 2), (3, 4)}, which needs no brackets around it. */
  private int bareRows(int values) {
    int i = values;
    do {
      int row = tokens.skip(i + 1, "ROW");
      if (row >= end) {
        throw tokens.unclear(row, "a row is expected");
      }
      i = tokens.isOpen(row) ? brackets(row, enclosing) : row + 1;
    } while (tokens.is(i, ",") && (!tokens.isName(i + 1) || tokens.is(i + 1, "ROW")));
    return i;
  }

  private int bracketedJoin(int open, Block scope) {
    QueryScanner inner = new QueryScanner(findings, open, tokens.close(open), scope);
    inner.block = block;
    inner.inStatement = true;
    inner.walk(inner.source(tokens.is(open, "{") ? tokens.skip(open + 1, "OJ") : open + 1));
    return tokens.next(open);
  }

  private int table(int first, boolean isTarget) {
    int last = tokens.lastName(first);
    boolean isCommonTable =
        !isTarget
            && first == last
            && tokens.isName(first)
            && block.seesCommonTable(tokens.foldedName(first));
    Table table = isCommonTable ? null : findings.table(first);
    if (isTarget) {
      target = new Source(table, false);
    }
    int i = alias(tokens.skip(skipPartitions(last + 1), "*"), last, table);
    while (tokens.isAny(i, HINTS) && tokens.isAny(i + 1, HINT_WORDS)) {
      i = tokens.skipAll(i + 1, HINT_WORDS);
      i = tokens.isOpen(i) ? tokens.next(i) : i;
    }
    return i;
  }

  /** Brings a source into scope under its alias, or else under its own name if it has one. */
  private int alias(int from, int ownName, @Nullable Table table) {
    int i = tokens.skip(from, "AS");
    if (tokens.isName(i) && (i > from || !tokens.isAny(i, NOT_ALIASES))) {
      block.add(tokens.foldedName(i), new Source(table, true));
      return i + 1;
    }
    if (ownName >= 0) {
      block.add(tokens.foldedName(ownName), new Source(table, false));
    }
    return from;
  }

  /** H2's {@code DELETE TOP 10 FROM ...}. */
  private int skipTop(int i) {
    boolean counted = tokens.kind(i + 1) == Kind.NUMBER || tokens.kind(i + 1) == Kind.PARAMETER;
    return tokens.is(i, "TOP") && counted ? i + 2 : i;
  }

  private int skipOnly(int i) {
    return tokens.dialect == Dialect.POSTGRESQL ? tokens.skip(i, "ONLY") : i;
  }

  private int skipPartitions(int i) {
    return tokens.are(i, "PARTITION", "(") ? tokens.next(i + 1) : i;
  }
}

package io.dbrouter.internal.sql;

import io.dbrouter.internal.sql.Tokens.Span;
import java.util.Set;

/**
 * Tells the kinds of statement apart, and finds the tables of those that are only a list of them.
 */
final class StatementScanner {
  private static final Set<String> EXPLAIN_OPTIONS =
      Set.of(
          "ANALYZE",
          "VERBOSE",
          "EXTENDED",
          "FORMAT",
          "=",
          "JSON",
          "TREE",
          "TRADITIONAL",
          "PLAN",
          "FOR");
  private static final Set<String> CHANGES =
      Set.of("INSERT", "REPLACE", "UPDATE", "DELETE", "MERGE");
  private static final Set<String> LIST_OPENERS =
      Set.of("TABLE", "TABLES", "ONLY", "VERBOSE", "LOCAL", "NO_WRITE_TO_BINLOG");

  private final Findings findings;
  private final Tokens tokens;
  private final Span statement;

  StatementScanner(Findings findings, Span statement) {
    this.findings = findings;
    this.tokens = findings.tokens;
    this.statement = statement;
  }

  void scan() {
    int first = statement.from();
    if (statement.length() == 0) {
      return;
    }
    switch (tokens.word(first)) {
      case "SELECT",
          "WITH",
          "VALUES",
          "TABLE",
          "(",
          "INSERT",
          "REPLACE",
          "UPDATE",
          "DELETE",
          "MERGE" ->
          query(first);
      case "EXPLAIN", "DESCRIBE", "DESC" -> explain(first + 1);
      case "CALL", "{", "SET" -> {
        findings.writes();
        query(first);
      }
      case "TRUNCATE", "LOCK", "ANALYZE", "OPTIMIZE" -> tableList(first + 1);
      case "SHOW" -> refuseShardedNames();
      case "CREATE", "ALTER", "DROP", "RENAME", "COMMENT" -> {
        findings.changesSchema();
        if (!new DdlScanner(findings, statement).scan()) {
          refuseShardedNames();
        }
      }
      default -> {
        findings.writes();
        refuseShardedNames();
      }
    }
  }

  private void query(int from) {
    QueryScanner.scan(findings, from, statement.to(), new Block(null));
  }

  private void explain(int from) {
    boolean hasOptions = tokens.isOpen(from) && !QueryScanner.startsQuery(tokens, from + 1);
    int at = tokens.skipAll(hasOptions ? tokens.next(from) : from, EXPLAIN_OPTIONS);
    if (tokens.isName(at) && !QueryScanner.startsQuery(tokens, at) && !tokens.isAny(at, CHANGES)) {
      findings.table(at);
    } else {
      query(at);
    }
  }

  private void tableList(int from) {
    findings.writes();
    for (Span item : tokens.split(from, statement.to(), ",")) {
      if (item.length() > 0) {
        findings.table(tokens.skipAll(item.from(), LIST_OPENERS));
      }
    }
  }

  /** In a statement that is not understood, any name might be a table's. */
  private void refuseShardedNames() {
    for (int i = statement.from(); i < statement.to() && !findings.tables.listsNone(); i++) {
      if (tokens.isName(i) && findings.tables.find(tokens.name(i)) != null) {
        throw tokens.unclear(
            i, "it does not know this kind of statement, which names a sharded table");
      }
    }
  }
}

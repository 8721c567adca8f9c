package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Tables;
import java.util.List;

/**
 * All that routing needs to know of a statement.
 *
 * @param writes true also for a locking read, and for whatever is not known to only read
 */
public record Analysis(
    Template template,
    List<TableUse> sharded,
    List<String> unlisted,
    List<KeyUse> keys,
    int parameterCount,
    boolean writes,
    boolean changesSchema) {

  public static Analysis of(String sql, Dialect dialect, Tables tables) {
    Tokens tokens = Tokenizer.tokenize(sql, dialect);
    Findings findings = new Findings(tokens, tables);
    for (Tokens.Span statement : tokens.split(0, tokens.size(), ";")) {
      new StatementScanner(findings, statement).scan();
    }
    return findings.toAnalysis();
  }

  /** An upper estimate of the heap that this holds. Names and literals are copies of the text. */
  long bytes() {
    return 300
        + 3 * template.bytes()
        + 200L * (sharded.size() + unlisted.size())
        + 100L * keys.size();
  }
}

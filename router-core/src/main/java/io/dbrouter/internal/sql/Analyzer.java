package io.dbrouter.internal.sql;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.placement.Tables;

/** Analyzes each statement once, as far as its cache allows. */
public final class Analyzer {
  private static final long CACHE_BYTES = 32L << 20;

  private final Tables tables;
  private final TextCache<Analysis> cache = new TextCache<>(CACHE_BYTES, Analysis::bytes);

  public Analyzer(Tables tables) {
    this.tables = tables;
  }

  /** The dialect must be the same on every call. */
  public Analysis analyze(String sql, Dialect dialect) {
    Analysis analysis = cache.get(sql);
    if (analysis == null) {
      analysis = Analysis.of(sql, dialect, tables);
      cache.put(sql, analysis);
    }
    return analysis;
  }

  /** For plain JDBC, which is never rewritten and so never refused for its wording. */
  public boolean mayWrite(String sql, Dialect dialect) {
    try {
      return analyze(sql, dialect).writes();
    } catch (Refusal unclear) {
      return true;
    }
  }
}

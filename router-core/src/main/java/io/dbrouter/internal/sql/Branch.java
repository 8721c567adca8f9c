package io.dbrouter.internal.sql;

/** What UNION, INTERSECT and EXCEPT join. */
public sealed interface Branch permits Select, Query, Branch.Values {
  Span span();

  /** Rows that are written out. */
  record Values(Span span, Iterable<Expr> rows) implements Branch {}
}

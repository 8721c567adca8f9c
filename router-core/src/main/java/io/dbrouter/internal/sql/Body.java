package io.dbrouter.internal.sql;

/** A statement that reads or changes rows. */
public sealed interface Body permits Query, Change {
  Span span();
}

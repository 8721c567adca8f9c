package io.dbrouter.internal.sql;

/** The tokens from one index up to, and not including, another. */
public record Span(int from, int to) {
  public int length() {
    return to - from;
  }

  public boolean contains(int token) {
    return from <= token && token < to;
  }
}

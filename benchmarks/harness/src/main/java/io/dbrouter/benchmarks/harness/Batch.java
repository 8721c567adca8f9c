package io.dbrouter.benchmarks.harness;

import java.util.List;

/** Several orders. Contenders that route by an annotation read {@code userId}. */
public final class Batch {
  private final long userId;
  private final List<Order> rows;

  Batch(long userId, List<Order> rows) {
    this.userId = userId;
    this.rows = rows;
  }

  public long getUserId() {
    return userId;
  }

  public List<Order> getRows() {
    return rows;
  }
}

package io.dbrouter.benchmarks.harness;

import java.util.List;

/** A bean, since not every contender can read a key from a record. */
public final class Order {
  private static final List<String> NOTES =
      List.of("Leave it at the door", "Ring twice", "Call me first", "Fragile", "A gift");

  private long id;
  private long userId;
  private long total;
  private String note = "";

  public Order() {}

  Order(long id, long userId) {
    this.id = id;
    this.userId = userId;
    this.total = userId * 7919 % 10_007;
    this.note = NOTES.get((int) (userId % NOTES.size()));
  }

  public long getId() {
    return id;
  }

  public long getUserId() {
    return userId;
  }

  public long getTotal() {
    return total;
  }

  public String getNote() {
    return note;
  }
}

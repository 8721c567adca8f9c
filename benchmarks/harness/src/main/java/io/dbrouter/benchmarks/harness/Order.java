package io.dbrouter.benchmarks.harness;

/** A bean, since not every contender can read a key from a record. */
public final class Order {
  private long id;
  private long userId;
  private long total;
  private String note = "";

  public Order() {}

  Order(long id, long userId) {
    this.id = id;
    this.userId = userId;
    this.total = userId * 7919 % 10_007;
    this.note = "Leave it at the door";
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

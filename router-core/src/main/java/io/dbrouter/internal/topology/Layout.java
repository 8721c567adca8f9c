package io.dbrouter.internal.topology;

import io.dbrouter.internal.error.Misconfiguration;

/** How many databases there are, and how many tables in each. A slot numbers one such table. */
public record Layout(int dbCount, int tbCount) {
  public static final int MAX_COUNT = 4096;
  public static final int MAX_SLOTS = 1 << 18;

  public Layout {
    checkCount("db-router.db-count", dbCount);
    checkCount("db-router.tb-count", tbCount);
    if (dbCount * tbCount > MAX_SLOTS) {
      throw new Misconfiguration(
          "db-router.db-count times db-router.tb-count is " + dbCount * tbCount + ".",
          "Use at most " + MAX_SLOTS + " tables in all.");
    }
  }

  private static void checkCount(String property, int count) {
    if (count < 1 || count > MAX_COUNT) {
      throw new Misconfiguration(
          property + " is " + count + ".", "Set it to a number from 1 to " + MAX_COUNT + ".");
    }
  }

  public int slots() {
    return dbCount * tbCount;
  }

  public int slot(int database, int table) {
    return database * tbCount + table;
  }

  /** The slot's database, counted from 0. */
  public int database(int slot) {
    return slot / tbCount;
  }

  public int table(int slot) {
    return slot % tbCount;
  }

  @Override
  public String toString() {
    return dbCount + "x" + tbCount;
  }
}

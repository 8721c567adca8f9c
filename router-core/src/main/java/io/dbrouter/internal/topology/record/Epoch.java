package io.dbrouter.internal.topology.record;

/**
 * Which layout of a live move one database says is in force.
 *
 * @param word counts the switches and reverts in steps of two. It is odd while the next one may
 *     have been decided already, which only the first database can tell.
 */
public record Epoch(long word) {
  public static final Epoch FIRST = new Epoch(0);

  public boolean isInDoubt() {
    return word % 2 == 1;
  }

  /** Only for one that is not in doubt. */
  public boolean isOfNewLayout() {
    return word % 4 == 2;
  }

  public Epoch inDoubt() {
    return new Epoch(word | 1);
  }

  public Epoch next() {
    return new Epoch(word + 2);
  }
}

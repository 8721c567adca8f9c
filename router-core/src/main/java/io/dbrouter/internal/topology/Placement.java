package io.dbrouter.internal.topology;

import io.dbrouter.HashStrategy;
import io.dbrouter.internal.error.Misconfiguration;

/** Maps keys to slots. */
public record Placement(Layout layout, HashStrategy hash, KeyCase keyCase) {
  /** The slot of a key that {@link Keys#text} has made text. */
  public int slot(String key) {
    int slot = hash.slot(keyCase.apply(key), layout.dbCount(), layout.tbCount());
    if (slot < 0 || slot >= layout.slots()) {
      throw new Misconfiguration(
          "The hash '"
              + hash.name()
              + "' (db-router.hash) gave slot "
              + slot
              + " at "
              + layout
              + ".",
          "Make " + hash.getClass().getName() + " return 0 to " + (layout.slots() - 1) + ".");
    }
    return slot;
  }
}

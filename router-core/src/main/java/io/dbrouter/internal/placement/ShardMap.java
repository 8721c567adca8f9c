package io.dbrouter.internal.placement;

import io.dbrouter.Shard;

/** All that decides which physical table holds a row. */
public record ShardMap(Placement placement, Names names, Tables tables) {
  public Layout layout() {
    return placement.layout();
  }

  public Shard shard(int slot) {
    return names.shard(layout().database(slot), layout().table(slot));
  }
}

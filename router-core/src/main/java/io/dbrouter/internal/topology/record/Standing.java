package io.dbrouter.internal.topology.record;

import org.jspecify.annotations.Nullable;

/**
 * What one database's record means for this application.
 *
 * @param before the layout that the record has, or that its move starts from
 * @param after the layout that its move leads to
 */
public record Standing(LayoutRecord.State state, Side before, Side after) {
  public static final Standing SETTLED =
      new Standing(LayoutRecord.State.ACTIVE, Side.OWN, Side.NEITHER);

  /** Which of the application's layouts a recorded one is. */
  public enum Side {
    /** The one in its configuration. */
    OWN,
    /** The one that a live move to its own has started from. */
    EARLIER,
    NEITHER
  }

  /** The layout in force. {@code epoch} is null where there is no fence. */
  public Side under(@Nullable Epoch epoch) {
    return epoch != null && state.isLive() && epoch.isOfNewLayout() ? after : before;
  }
}

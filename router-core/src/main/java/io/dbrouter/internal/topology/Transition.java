package io.dbrouter.internal.topology;

import java.util.List;

/**
 * The two layouts of a live move. The tool and the application read from it what the move touches.
 */
public record Transition(Topology from, Topology to) {
  /** Ends the name of the view that shows a table without the rows that have left it. */
  public static final String VIEW_SUFFIX = "_staying";

  /** Whether the new layout has physical tables of this one that the old layout lacks. */
  public boolean fills(LogicalTable table) {
    LogicalTable old = from.find(table.name());
    if (old == null) {
      return false;
    } else if (table instanceof BroadcastTable) {
      return to.databases().size() > from.databases().size();
    }
    boolean hasKey =
        table instanceof Table own ? own.column() != null : ((PeriodTable) table).column() != null;
    return hasKey
        && (to.groupOf(table).layout().dbCount() > from.groupOf(old).layout().dbCount()
            || !suffixes(from, old).containsAll(suffixes(to, table)));
  }

  /**
   * Whether rows leave this physical table of the new layout. {@code suffix} is empty unless the
   * table is split.
   */
  public boolean drains(LogicalTable table, int database, String suffix) {
    LogicalTable old = from.find(table.name());
    return old != null
        && database < from.groupOf(old).layout().dbCount()
        && suffixes(from, old).contains(suffix);
  }

  private static List<String> suffixes(Topology topology, LogicalTable table) {
    return table instanceof Table own && own.split()
        ? topology.groupOf(table).names().suffixes()
        : List.of("");
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.scope.Route;
import java.util.stream.IntStream;

/** Plans statements that name broadcast tables, and no sharded ones. */
final class BroadcastPlanner {
  private BroadcastPlanner() {}

  /** Any copy will do, so it reads the one where the caller already is. */
  static Plan read(Analysis analysis, Request request, Topology topology) {
    Catalog catalog = request.catalog();
    boolean writes = analysis.syntax().writes() || request.caller().writes();
    int home = catalog.inTransaction() ? catalog.homeShard() : Route.UNSET;
    if (analysis.unlistedSources().isEmpty()) {
      int routed = request.scope().database();
      return SinglePlanner.asWritten(
          analysis, request, routed >= 0 ? routed : Math.max(home, 0), writes);
    } else if (IntStream.range(0, topology.databases().size()).noneMatch(catalog::isDefault)) {
      throw Unmergeable.unknown(
          request,
          analysis.tokens(),
          0,
          "A broadcast table beside one of a default database that is no shard");
    }
    boolean seesOwnWrites = !writes && home >= 0 && catalog.isDefault(home);
    return SinglePlanner.asWritten(analysis, request, seesOwnWrites ? home : Route.UNSET, writes);
  }

  /** Whether the text may change a broadcast table. */
  static boolean writes(Analysis analysis) {
    return !analysis.broadcast().isEmpty()
        && analysis.syntax().writes()
        && (analysis.sharded().isEmpty()
            || analysis.syntax().changes().stream()
                .anyMatch(
                    change ->
                        change.target() == null || analysis.broadcast().contains(change.target())));
  }
}

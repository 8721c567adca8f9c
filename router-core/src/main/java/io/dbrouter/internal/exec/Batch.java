package io.dbrouter.internal.exec;

import io.dbrouter.internal.connection.Session;
import io.dbrouter.internal.plan.Catalog;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.plan.Request;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The calls that a statement has put off. They share one look at the tables of periods. */
final class Batch {
  final Catalog catalog;
  private final List<Writes.Entry> entries = new ArrayList<>();

  /** By the indexes of the entries whose plans depend on that look. */
  private final Map<Integer, Request> byPeriod = new HashMap<>();

  Batch(Catalog catalog) {
    this.catalog = catalog;
  }

  void add(Request request, Writes.Entry entry) {
    if (catalog.toldPeriods()) {
      byPeriod.put(entries.size(), request);
    }
    entries.add(entry);
  }

  /** An update must not miss a table that was made after it was added. */
  List<Writes.Entry> entries(Runner runner, Session session) throws SQLException {
    if (!byPeriod.isEmpty() && catalog.periods().isOutdated()) {
      Catalog fresh = runner.catalogs.of(session);
      for (Map.Entry<Integer, Request> call : byPeriod.entrySet()) {
        Plan plan = runner.planner.plan(call.getValue().seeing(fresh));
        entries.set(call.getKey(), new Writes.Entry(plan, entries.get(call.getKey()).parameters()));
      }
    }
    return entries;
  }
}

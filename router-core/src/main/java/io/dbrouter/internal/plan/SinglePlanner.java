package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.placement.Layout;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Change;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Source;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Plans a call whose tables lie together: the user's text with suffixes, whatever is in it. */
final class SinglePlanner {
  private SinglePlanner() {}

  /** Null unless each table has one physical table, and all of those are in one database. */
  static @Nullable Plan plan(Analysis analysis, Request request, Locator locator, Slots[] slots)
      throws SQLException {
    List<TableUse> tables = analysis.sharded();
    int[] places = places(tables, slots);
    if (places == null || !canRunAsWritten(analysis, request, slots)) {
      return null;
    }
    TableUse first = tables.get(0);
    int database = first.database(places[0]);
    for (Source.Named other : analysis.unlistedSources()) {
      String name = analysis.tokens().text(other.first(), other.name() + 1);
      if (!analysis.changesSchema() && request.catalog().isOnlyInDefault(name, database)) {
        return null;
      }
    }
    int table = Route.UNSET;
    boolean oneSuffix = true;
    for (int i = 0; i < places.length; i++) {
      TableUse use = tables.get(i);
      locator.guard().checkPrefix(use, places[i]);
      if (use.table().split()) {
        int own = use.group().layout().table(places[i]);
        oneSuffix &= use.group() == first.group() && (table == Route.UNSET || table == own);
        table = own;
      }
    }
    for (int i = 0; i < analysis.stores.size(); i++) {
      Store store = analysis.stores.get(i);
      TableUse changed = store.key().table();
      if (store.assigned() != null) {
        // With no row to change, the key has no place to be checked against.
        int slot = slots[changed.index()].isEmpty() ? -1 : places[changed.index()];
        locator.guard().checkAssignment(store, slot, locator.routed(changed) < 0);
      }
    }
    Fragment sql =
        oneSuffix && request.firstParameter() == Request.UNCUT
            ? Fragment.whole(
                analysis
                    .template()
                    .with(table < 0 ? "" : first.group().names().suffixes().get(table)))
            : text(analysis, request, use -> use.suffix(places[use.index()]));
    return new Plan.Single(
        new Plan.Part(
            database,
            oneSuffix ? table : Route.UNSET,
            () -> first.describe(places[0]),
            sql,
            List.of()),
        analysis,
        analysis.syntax().writes() || request.caller().writes(),
        analysis.labelsHoldNames()
            ? Labels.of(analysis, use -> use.suffix(places[use.index()]))
            : null,
        true);
  }

  /** A table that can match no row may be any of the database's. */
  private static int @Nullable [] places(List<TableUse> tables, Slots[] slots) {
    int[] places = new int[slots.length];
    int database = Route.UNSET;
    for (int i = 0; i < places.length; i++) {
      int[] own = slots[i].places(tables.get(i));
      if (own.length > 1
          || (own.length == 1 && database >= 0 && tables.get(i).database(own[0]) != database)) {
        return null;
      }
      places[i] = own.length == 1 ? own[0] : -1;
      database = own.length == 1 ? tables.get(i).database(own[0]) : database;
    }
    for (int i = 0; i < places.length; i++) {
      Layout layout = tables.get(i).group().layout();
      if (places[i] < 0 && database >= layout.dbCount()) {
        return null;
      }
      places[i] = places[i] < 0 ? layout.slot(Math.max(database, 0), 0) : places[i];
    }
    return places;
  }

  /** An insert into a table with no key needs a route, even where there is only one database. */
  private static boolean canRunAsWritten(Analysis analysis, Request request, Slots[] slots) {
    return request.scope().isRoute()
        || !(analysis.syntax().body() instanceof Change change)
        || change.verb() != Change.Verb.INSERT
        || !analysis.stores.isEmpty()
        || !slots[0].isAll();
  }

  /** The whole text, with each table's own suffix. */
  static Fragment text(Analysis analysis, Request request, Function<TableUse, String> suffix) {
    IntFunction<String> byNumber = number -> suffix.apply(requireNonNull(analysis.use(number)));
    String text = analysis.template().with(byNumber);
    return request.firstParameter() == Request.UNCUT
        ? Fragment.whole(text)
        : Fragment.of(text, request.firstParameter(), analysis.tokens().parameterCount());
  }
}

package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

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
  private static final int UNDECIDED = -2;

  private SinglePlanner() {}

  /** Null unless each table has one physical table, and all of those are in one database. */
  static @Nullable Plan plan(
      Analysis analysis, Request request, Locator locator, Locations locations)
      throws SQLException {
    List<TableUse> tables = analysis.sharded();
    Place[] places = places(tables, locations);
    if (places == null || needsRoute(analysis, request, locations)) {
      return null;
    }
    TableUse first = tables.get(0);
    int database = first.database(places[0].slot());
    if (!hasOtherTables(analysis, request, database)) {
      return null;
    }
    String suffix = null;
    int table = Route.UNSET;
    boolean oneSuffix = true;
    for (int i = 0; i < places.length; i++) {
      TableUse use = tables.get(i);
      locator.guard().checkPrefix(use, places[i].slot());
      if (use.isByPeriod()
          && !locations.places(use).isEmpty()
          && !keepsPeriod(analysis, locator, use, places[i])) {
        return null;
      }
      if (use.takesSuffix()) {
        oneSuffix &= suffix == null || suffix.equals(use.suffix(places[i]));
        suffix = use.suffix(places[i]);
        table = use.index(places[i]);
      }
    }
    for (int i = 0; i < analysis.stores.size(); i++) {
      Store store = analysis.stores.get(i);
      TableUse changed = store.key().table();
      if (store.assigned() != null) {
        // With no row to change, the key has no place to be checked against.
        int slot = locations.places(changed).isEmpty() ? -1 : places[changed.index()].slot();
        locator.guard().checkAssignment(store, slot, locator.routed(changed) < 0);
      }
    }
    Fragment sql =
        oneSuffix && request.firstParameter() == Request.UNCUT
            ? analysis.template().whole(suffix == null ? "" : suffix)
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

  /** An update that may move rows is left to the planner that first looks whether there are any. */
  private static boolean keepsPeriod(
      Analysis analysis, Locator locator, TableUse table, Place place) throws SQLException {
    if (analysis.syntax().body() instanceof Change change
        && change.verb() == Change.Verb.UPDATE
        && analysis.syntax().tables().size() == 1
        && !change.cut()
        && !change.returns()) {
      return locator.periods().keepsPeriod(table, place);
    }
    locator.periods().checkAssignments(table, place);
    return true;
  }

  /** A table that can match no row may be any of the database's. */
  private static Place @Nullable [] places(List<TableUse> tables, Locations locations) {
    Place[] places = new Place[tables.size()];
    int database = UNDECIDED;
    for (int i = 0; i < places.length; i++) {
      List<Place> own = locations.places(tables.get(i));
      if (own.size() > 1) {
        return null;
      } else if (own.size() == 1) {
        places[i] = own.get(0);
        int its = tables.get(i).database(places[i].slot());
        if (database != UNDECIDED && its != database) {
          return null;
        }
        database = its;
      }
    }
    for (int i = 0; i < places.length; i++) {
      TableUse table = tables.get(i);
      if (places[i] == null) {
        int slot = table.group().layout().slot(Math.max(database, 0), 0);
        database = database == UNDECIDED ? table.database(slot) : database;
        if (slot >= table.group().layout().slots() || table.database(slot) != database) {
          return null;
        }
        places[i] = locations.any(table, slot);
      }
    }
    return places;
  }

  /** Whether the database has the statement's unlisted and broadcast tables too. */
  private static boolean hasOtherTables(Analysis analysis, Request request, int database)
      throws SQLException {
    if (database == Route.UNSET) {
      return analysis.broadcast().isEmpty() || request.catalog().isDefault(0);
    }
    for (int i = 0; i < analysis.unlistedSources().size() && !analysis.changesSchema(); i++) {
      Source.Named other = analysis.unlistedSources().get(i);
      String name = analysis.tokens().text(other.first(), other.name() + 1);
      if (request.catalog().isOnlyInDefault(name, database)) {
        return false;
      }
    }
    return true;
  }

  /** An insert into a table with no key does, even where there is only one database. */
  private static boolean needsRoute(Analysis analysis, Request request, Locations locations) {
    return !request.scope().namesPlace()
        && analysis.syntax().body() instanceof Change change
        && change.verb() == Change.Verb.INSERT
        && analysis.stores.isEmpty()
        && locations.isKeyless(analysis.sharded().get(0));
  }

  /** For a text that takes no suffix. */
  static Plan.Single asWritten(Analysis analysis, Request request, int database, boolean writes) {
    Fragment sql = text(analysis, request, table -> "");
    return new Plan.Single(
        new Plan.Part(database, Route.UNSET, request.caller()::name, sql, List.of()),
        analysis,
        writes,
        null,
        true);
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

package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Change;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Syntax;
import io.dbrouter.internal.topology.Coverage;
import io.dbrouter.internal.topology.ShardMap;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The most common statement: it has one table, and one parameter is its key. With an ordinary value
 * there, no guard can object, so the call goes straight to that key's shard.
 *
 * @param position of that parameter
 */
record OneKey(Key key, int position) {
  /** Null for any other statement. */
  static @Nullable OneKey in(Analysis analysis) {
    Syntax syntax = analysis.syntax();
    if (syntax.statements().size() != 1
        || syntax.tables().size() != 1
        || analysis.sharded().size() != 1
        || analysis.searches.size() + analysis.stores.size() != 1
        || !analysis.hints.isEmpty()
        || analysis.hasPeriods
        || analysis.labelsHoldNames()) {
      return null;
    }
    TableUse table = analysis.sharded().get(0);
    Expr value = analysis.stores.isEmpty() ? searched(analysis) : inserted(analysis);
    return value instanceof Expr.Parameter parameter
            && table.schema() == null
            && table.table().also().isEmpty()
        ? new OneKey(new Key(table, requireNonNull(table.table().column())), parameter.position())
        : null;
  }

  private static @Nullable Expr searched(Analysis analysis) {
    return analysis.restrictions[0] instanceof Restriction.OneOf search
            && search.list() == null
            && search.cell() < 0
            && !(analysis.syntax().body() instanceof Change change
                && !change.insertions().isEmpty())
        ? only(search.items())
        : null;
  }

  private static @Nullable Expr inserted(Analysis analysis) {
    Store store = analysis.stores.get(0);
    Change.Insertion insertion = store.insertion();
    if (insertion == null
        || insertion.columns() == null
        || insertion.query() != null
        || store.change().verb() != Change.Verb.INSERT
        || store.change().ignores()
        || store.change().upserts()) {
      return null;
    }
    Expr row = only(insertion.rows());
    return row == null ? null : Store.cell(row, store.position(analysis.tokens(), -1));
  }

  private static @Nullable Expr only(Iterable<Expr> items) {
    Iterator<Expr> each = items.iterator();
    Expr first = each.hasNext() ? each.next() : null;
    return each.hasNext() ? null : first;
  }

  /** Null unless the call is an ordinary one. The {@link Planner} then takes a closer look. */
  Plan.@Nullable Single plan(Analysis analysis, Request request) {
    TableUse table = key.table();
    int slot = request.firstParameter() == Request.UNCUT ? slot(request) : -1;
    if (slot < 0) {
      return null;
    }
    Place place = Place.of(table.place(slot));
    return new Plan.Single(
        new Plan.Part(
            table.database(slot),
            table.index(place),
            () -> table.describe(place),
            analysis.template().whole(table.suffix(place)),
            List.of()),
        analysis,
        analysis.syntax().writes() || request.caller().writes(),
        null,
        true);
  }

  private int slot(Request request) {
    Object value = request.values().apply(position);
    KeyColumn column = request.catalog().knownKeyColumn(key.table(), key.column());
    if (column == null || value == null || !isOrdinary(value)) {
      return -1;
    }
    ShardMap group = key.table().group();
    if (request.scope() instanceof Route.Key route) {
      return route.group().equals(group)
              && KeyGuard.spells(route.text(), value)
              && column.keepsSpelling(route.text(), group.placement().keyCase())
          ? group.layout().slot(route.database(), route.table())
          : -1;
    }
    String text = request.scope() instanceof Route.None ? column.matchedBy(value) : null;
    return text == null ? -1 : Coverage.slotIfAccepted(group.placement(), text);
  }

  /** A column may replace a zero, and cut spaces off. */
  private static boolean isOrdinary(Object value) {
    if (value instanceof String text) {
      return !text.isEmpty() && !text.endsWith(" ") && !text.equals("0");
    }
    return (value instanceof Long || value instanceof Integer) && ((Number) value).longValue() != 0;
  }
}

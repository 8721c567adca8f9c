package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Selection;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Span;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes pieces of one call's SQL for any of the shards that it is cut up by. */
final class ShardText {
  private final Analysis analysis;
  private final Request request;
  private final TableUse leader;

  /** The list that is cut up by shard, if any, and its items for each. */
  private @Nullable Span list;

  private final Map<Integer, Fragment.Builder> collecting = new HashMap<>();
  private final Map<Integer, Fragment> items = new HashMap<>();

  ShardText(Analysis analysis, Request request, TableUse leader) {
    this.analysis = analysis;
    this.request = request;
    this.leader = leader;
  }

  /** Gives each shard only its own keys of the longest IN list that must hold for the leader. */
  void shareKeys(KeyValues values) throws SQLException {
    Restriction all = analysis.restrictions[leader.index()];
    List<Restriction> required =
        all instanceof Restriction.Both both ? both.parts() : Stream.ofNullable(all).toList();
    for (Restriction restriction : required) {
      if (list == null
          && restriction instanceof Restriction.OneOf search
          && search.list() != null) {
        shareKeys(search, search.list(), values);
      }
    }
  }

  private void shareKeys(Restriction.OneOf search, Span whole, KeyValues values)
      throws SQLException {
    for (Expr item : search.items()) {
      int slot = values.searched(search, item);
      if (slot == KeyValues.UNSURE) {
        collecting.clear();
        return;
      } else if (slot != KeyValues.NO_ROW) {
        share(item, leader.place(slot));
      }
    }
    finishSharing(whole);
  }

  /** Gives one item of a list to a shard. */
  void share(Expr item, int slot) {
    Fragment.Builder own = collecting.get(slot);
    if (own == null) {
      own = new Fragment.Builder();
      collecting.put(slot, own);
    } else {
      own.add(",");
    }
    copyWhole(item.span(), slot, own);
  }

  void finishSharing(Span whole) {
    list = whole;
    for (Integer slot : List.copyOf(collecting.keySet())) {
      items.put(slot, requireNonNull(collecting.remove(slot)).build());
    }
  }

  void copy(Span range, int slot, Fragment.Builder into) {
    Fragment own = items.get(slot);
    if (list == null || own == null || !range.contains(list.from())) {
      copyWhole(range, slot, into);
      return;
    }
    copyWhole(new Span(range.from(), list.from()), slot, into);
    into.add(" ").add(own).add(" ");
    copyWhole(new Span(list.to(), range.to()), slot, into);
  }

  private void copyWhole(Span range, int slot, Fragment.Builder into) {
    String suffix = leader.suffix(slot);
    analysis.template().copy(range, table -> suffix, Math.max(request.firstParameter(), 0), into);
  }

  Plan.Part part(int slot, Fragment.Builder sql, List<Integer> rows) {
    return new Plan.Part(
        leader.database(slot),
        leader.table().split() ? leader.group().layout().table(slot) : Route.UNSET,
        () -> leader.describe(slot),
        sql.build(),
        rows);
  }

  /** The whole statement for one shard. */
  Plan.Part statement(int slot, List<Integer> rows) {
    Fragment.Builder sql = new Fragment.Builder();
    copy(analysis.syntax().statements().get(0).span(), slot, sql);
    return part(slot, sql, rows);
  }

  /** A query that gives the shard's place among these if the selection has rows there. */
  List<Plan.Part> probes(Selection selection, int[] slots) {
    List<Plan.Part> probes = new ArrayList<>();
    for (int slot : slots) {
      Fragment.Builder sql = new Fragment.Builder().add("SELECT " + probes.size());
      String separator = " FROM ";
      for (Source source : selection.from()) {
        copy(source.span(), slot, sql.add(separator));
        separator = ", ";
      }
      if (selection.where() != null) {
        copy(selection.where().span(), slot, sql.add(" WHERE "));
      }
      probes.add(part(slot, sql.add(" LIMIT 1"), List.of()));
    }
    return probes;
  }
}

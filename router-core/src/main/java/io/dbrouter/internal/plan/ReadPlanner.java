package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.SortRules;
import io.dbrouter.internal.dialect.ValueKind;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query over several shards. It takes the first way that is exact: the router merges the
 * shards' rows, or a database finishes the query from temporary tables.
 */
final class ReadPlanner {
  /** The router holds every shard's rows up to the end of the page. */
  private static final long MOST_OFFSET = 10_000;

  private final Analysis analysis;
  private final Request request;
  private final Locator locator;
  private final Locations locations;
  private final Tokens tokens;
  private final Query query;
  private final Page page;

  ReadPlanner(
      Analysis analysis, Request request, Locator locator, Locations locations, Query query) {
    this.analysis = analysis;
    this.request = request;
    this.locator = locator;
    this.locations = locations;
    this.tokens = analysis.tokens();
    this.query = query;
    this.page = Page.of(query, request);
  }

  Plan plan() throws SQLException {
    int state = Functions.findRunState(tokens, query.span());
    if (state >= 0 || !analysis.sessionUses().isEmpty()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          Math.max(state, 0),
          "A variable, a row number, a sequence or a named lock",
          "Number rows with ROW_NUMBER() OVER (...), and get other such values in a statement of their own.");
    }
    Select select = query.select();
    Plan merged = select == null ? null : merged(select);
    if (merged != null) {
      return merged;
    } else if (analysis.syntax().writes() || request.caller().writes()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          0,
          "A query of this form that locks or changes rows",
          "Select the rows' keys and ids first, and then lock or change the rows by those.");
    }
    return finished();
  }

  private Plan.Finish finished() {
    return new Plan.Finish(
        request.caller().name(),
        inspector ->
            FinishPlanner.plan(
                new Staging(analysis, request, locator, locations, inspector), query));
  }

  private @Nullable Plan merged(Select select) throws SQLException {
    boolean locks = analysis.syntax().writes();
    if (select.unusual()
        || !page.known()
        || page.offset() > MOST_OFFSET
        || !analysis.syntax().changes().isEmpty()
        || !analysis.unlistedSources().isEmpty()
        || (!analysis.broadcast().isEmpty()
            && analysis.sharded().stream().anyMatch(TableUse::isInDefaultDatabase))
        || (locks && (query.isCut() || !query.with().isEmpty() || query.lock().length() == 0))) {
      return null;
    }
    Spread spread = new Spread(analysis, locator.values(), locations);
    List<TableUse> leaders = spread.leaders(select.selection(), analysis.sharded());
    TableUse apart =
        leaders.stream()
            .filter(use -> analysis.keys.groupsApart(select, use) && spread.staysWhole(select, use))
            .findFirst()
            .orElse(null);
    MergePlanner planner = new MergePlanner(tokens, query, select);
    Merge merge = leaders.isEmpty() ? null : apart != null ? planner.rows() : planner.groups();
    if (merge == null) {
      return null;
    }
    TableUse leader = apart != null ? apart : leaders.get(0);
    ShardText text = new ShardText(analysis, request, locations, leader);
    text.shareKeys(locator.values());
    List<Place> places = locations.placesOrAny(leader);
    Shards shards = new Shards(select, text, merge, planner.hidden());
    if (!locks || !locations.isKeyless(leader) || !request.catalog().inTransaction()) {
      return read(shards, places, locks, page.limit());
    }
    // With no row to lock, the query must not choose the transaction's database.
    long ofNoRows = merge.groups() == null ? 0 : page.limit();
    return new Plan.Search(
        text.probes(select.selection(), places),
        found ->
            found.isEmpty()
                ? read(shards, places.subList(0, 1), false, ofNoRows)
                : read(shards, found.stream().mapToObj(places::get).toList(), true, page.limit()));
  }

  private record Shards(
      Select select, ShardText text, Merge merge, List<MergePlanner.Hidden> hidden) {
    /** A column that is not needed becomes a constant, so that the others keep their positions. */
    Shards trimmed(IntFunction<ValueKind> kinds, SortRules rules) {
      List<MergePlanner.Hidden> columns = new ArrayList<>(hidden);
      for (int i = 0; i < columns.size(); i++) {
        int value = columns.get(i).describes();
        if (value >= 0 && !rules.reads(kinds.apply(value), i - value)) {
          columns.set(i, new MergePlanner.Hidden("0", null, ""));
        }
      }
      return new Shards(select, text, merge, columns);
    }
  }

  private Plan.Read read(Shards shards, List<Place> places, boolean locks, long limit)
      throws SQLException {
    for (Place place : places) {
      for (TableUse table : analysis.sharded()) {
        locator.guard().checkPrefix(table, place.slot());
      }
    }
    boolean writes = locks || request.caller().writes();
    return new Plan.Read(
        parts(shards, places, locks),
        text(shards, places.get(0), false, 0).build(),
        shards.merge(),
        page.offset(),
        limit,
        writes,
        Labels.of(analysis, use -> shards.text().suffix(use, places.get(0))),
        writes ? null : finished(),
        kinds -> parts(shards.trimmed(kinds, tokens.dialect().sorting()), places, locks));
  }

  private List<Plan.Part> parts(Shards shards, List<Place> places, boolean locks) {
    return places.stream()
        .map(place -> shards.text().part(place, text(shards, place, locks, page.end()), List.of()))
        .toList();
  }

  private Fragment.Builder text(Shards shards, Place place, boolean locks, long rows) {
    ShardText text = shards.text();
    Select select = shards.select();
    Fragment.Builder sql = new Fragment.Builder();
    text.copy(new Span(query.span().from(), select.list().to()), place, sql);
    for (int i = 0; i < shards.hidden().size(); i++) {
      MergePlanner.Hidden column = shards.hidden().get(i);
      sql.add(", ").add(column.before());
      if (column.value() != null) {
        text.copy(column.value(), place, sql);
      }
      sql.add(column.after()).add(" AS ").add(Merge.hiddenName(i));
    }
    text.copy(new Span(select.list().to(), select.span().to()), place, sql.add(" "));
    // Groups can be sorted and cut only once they are complete.
    if (shards.merge().groups() == null) {
      sql.add(shards.merge().orderBy());
    }
    if (rows == 0 || (rows != Long.MAX_VALUE && shards.merge().groups() == null)) {
      sql.add(" LIMIT " + rows);
    }
    if (locks) {
      text.copy(query.lock(), place, sql.add(" "));
    }
    return sql;
  }
}

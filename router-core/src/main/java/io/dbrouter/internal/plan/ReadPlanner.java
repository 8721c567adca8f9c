package io.dbrouter.internal.plan;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.math.BigInteger;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Cuts a query into its shards' parts, and says how their rows are merged. */
final class ReadPlanner {
  /** Each shard must send all rows up to the end of the page. */
  private static final long MOST_OFFSET = 10_000;

  private static final Pattern WHOLE = Pattern.compile("\\d+");

  private final Analysis analysis;
  private final Request request;
  private final Locator locator;
  private final Locations locations;
  private final Tokens tokens;

  ReadPlanner(Analysis analysis, Request request, Locator locator, Locations locations) {
    this.analysis = analysis;
    this.request = request;
    this.locator = locator;
    this.locations = locations;
    this.tokens = analysis.tokens();
  }

  Plan plan(Query query) throws SQLException {
    Select select = query.select();
    int state = Functions.findRunState(tokens, query.span());
    if (state >= 0) {
      throw Unmergeable.unknown(request, tokens, state, "A variable, a row number or a sequence");
    } else if (select == null
        || select.unusual()
        || query.unusual()
        || !analysis.syntax().changes().isEmpty()) {
      throw Unmergeable.unknown(request, tokens, 0, "This form of query");
    } else if (!analysis.unlistedSources().isEmpty()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          analysis.unlistedSources().get(0).first(),
          "A table that db-router.tables does not list",
          "It lives in the default database: read it in a call of its own.");
    }
    Spread spread = new Spread(analysis, locator.values(), locations);
    List<TableUse> leaders = spread.leaders(select.selection(), analysis.sharded());
    if (leaders.isEmpty()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          0,
          "A join or a subquery that is not on the key",
          "Add the equality of the tables' key columns, as in ON a.user_id = b.user_id, and start an"
              + " outer join from a split table.");
    }
    TableUse apart =
        leaders.stream()
            .filter(use -> analysis.keys.groupsApart(select, use) && spread.staysWhole(select, use))
            .findFirst()
            .orElse(null);
    TableUse leader = apart != null ? apart : leaders.get(0);
    MergePlanner planner = new MergePlanner(request, tokens, query, select);
    Merge merge = apart != null ? planner.rows() : planner.groups();
    ShardText text = new ShardText(analysis, request, locations, leader);
    text.shareKeys(locator.values());
    List<Place> places = locations.places(leader);
    Shards shards = new Shards(query, select, leader, text, merge, planner.hidden());
    if (!analysis.syntax().writes()) {
      return read(shards, places);
    } else if (query.isCut() || !query.with().isEmpty() || query.lock().length() == 0) {
      throw Unmergeable.unknown(request, tokens, 0, "A lock with LIMIT, WITH or a subquery");
    } else if (!locations.isKeyless(leader) || !request.catalog().inTransaction()) {
      return read(shards, places);
    }
    return new Plan.Search(
        text.probes(select.selection(), places),
        found ->
            found.isEmpty()
                ? unlocked(shards, places.get(0))
                : read(shards, found.stream().mapToObj(places::get).toList()));
  }

  private record Shards(
      Query query,
      Select select,
      TableUse leader,
      ShardText text,
      Merge merge,
      List<MergePlanner.Hidden> hidden) {}

  private Plan read(Shards shards, List<Place> places) throws SQLException {
    return read(shards, places, analysis.syntax().writes());
  }

  /** With no row to lock, the query must not choose the transaction's database. */
  private Plan unlocked(Shards shards, Place place) throws SQLException {
    Plan.Read read = read(shards, List.of(place), false);
    long limit = shards.merge().groups() == null ? 0 : read.limit();
    return new Plan.Read(read.parts(), read.merge(), 0, limit, false, read.labels());
  }

  private Plan.Read read(Shards shards, List<Place> some, boolean locks) throws SQLException {
    Query query = shards.query();
    long offset = query.offset() == null ? 0 : number(query.offset());
    long limit = query.limit() == null ? Long.MAX_VALUE : number(query.limit());
    if (offset > MOST_OFFSET) {
      throw request.refusal(
          Refusal.Reason.UNMERGEABLE,
          "has the offset "
              + offset
              + ", and the limit across shards is "
              + MOST_OFFSET
              + ". Page on from the last row instead, as in WHERE id > ? ORDER BY id LIMIT ?.");
    }
    boolean grouped = shards.merge().groups() != null;
    // Groups can be sorted and cut only once they are complete.
    int end =
        grouped || query.orderBy().isEmpty()
            ? shards.select().span().to()
            : Stream.of(query.page(), query.lock()).mapToInt(Span::from).min().orElseThrow();
    List<Place> places = some.isEmpty() ? locations.placesOrAny(shards.leader()) : some;
    List<Plan.Part> parts = new ArrayList<>();
    for (Place place : places) {
      for (TableUse table : analysis.sharded()) {
        locator.guard().checkPrefix(table, place.slot());
      }
      Fragment.Builder sql = new Fragment.Builder();
      ShardText text = shards.text();
      text.copy(new Span(query.span().from(), shards.select().list().to()), place, sql);
      for (int i = 0; i < shards.hidden().size(); i++) {
        MergePlanner.Hidden column = shards.hidden().get(i);
        text.copy(column.value(), place, sql.add(", " + column.before()));
        sql.add(column.after() + " AS " + Merge.hiddenName(i));
      }
      text.copy(new Span(shards.select().list().to(), end), place, sql.add(" "));
      if (!grouped && limit <= Integer.MAX_VALUE - MOST_OFFSET) {
        sql.add(" LIMIT " + (offset + limit));
      } else if (locks) {
        text.copy(query.lock(), place, sql.add(" "));
      }
      parts.add(text.part(place, sql, List.of()));
    }
    return new Plan.Read(
        parts,
        shards.merge(),
        offset,
        limit,
        locks || request.caller().writes(),
        Labels.of(analysis, use -> shards.text().suffix(use, places.get(0))));
  }

  private long number(Expr bound) {
    Object value = bound instanceof Expr.Cast ? null : request.value(bound);
    if (!(value instanceof Number) || !WHOLE.matcher(value.toString()).matches()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          bound.span().from(),
          "A LIMIT or OFFSET that is no whole number from 0 up",
          "Give such a number or parameter.");
    }
    return new BigInteger(value.toString()).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue();
  }
}

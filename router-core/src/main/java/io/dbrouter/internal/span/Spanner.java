package io.dbrouter.internal.span;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.guard.KeyGuard;
import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.Databases;
import io.dbrouter.internal.jdbc.KeyColumn;
import io.dbrouter.internal.placement.Layout;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.sql.Analyzer;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.SpanPlan;
import io.dbrouter.internal.sql.SpanPlan.Item;
import io.dbrouter.internal.sql.TextCache;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Cuts a call into its shards' parts. One serves all calls of a router. */
public final class Spanner {
  private static final long CACHE_BYTES = 8L << 20;

  final Traffic traffic;

  private final ShardMap map;
  private final Databases databases;
  private final Analyzer analyzer;
  private final KeyGuard guard;
  private final TextCache<SpanPlan> plans = new TextCache<>(CACHE_BYTES, SpanPlan::bytes);
  private final Map<Database, Ordering> orderings = new ConcurrentHashMap<>();

  /**
   * One call of a mapper method.
   *
   * @param keys those of its collection's elements; null for all shards
   */
  public record Call(String statement, String sql, @Nullable List<String> keys) {}

  public Spanner(
      ShardMap map, Databases databases, Analyzer analyzer, KeyGuard guard, Traffic traffic) {
    this.map = map;
    this.databases = databases;
    this.analyzer = analyzer;
    this.guard = guard;
    this.traffic = traffic;
  }

  private Dialect dialect() throws SQLException {
    return databases.defaultDatabase().dialect();
  }

  /** The plan, or a refusal that names the method. */
  SpanPlan plan(Call call) throws SQLException {
    SpanPlan plan = plans.get(call.sql());
    if (plan == null) {
      try {
        plan = SpanPlan.of(call.sql(), dialect(), map.tables());
      } catch (Refusal e) {
        throw new Refusal(e.reason(), call.statement() + ": " + e.getMessage());
      }
      plans.put(call.sql(), plan);
    }
    if (call.keys() == null && plan.inserts()) {
      throw new Refusal(
          Refusal.Reason.UNMERGEABLE,
          call.statement()
              + " is an insert, which @AllShards would repeat on every shard. Route it with @DBRouter.");
    }
    if (call.keys() != null && plan.items() == null) {
      throw notInParts(call);
    }
    return plan;
  }

  private static Refusal notInParts(Call call) {
    return new Refusal(
        Refusal.Reason.UNMERGEABLE,
        call.statement()
            + " has its keys in a collection, but is not the same statement in parts. Only the rows of an insert, or a"
            + " top-level 'key IN (...)' on a listed table's key column, can be split by shard. Use @AllShards, or call it once for each key.");
  }

  /** In the order of the shards. */
  List<Part> parts(Call call, SpanPlan plan, Parameters parameters) throws SQLException {
    List<Item> items = requireNonNullElse(plan.items(), List.of());
    Fragment whole = plan.with(call.keys() == null ? items : items.subList(0, 1));
    Analysis analysis = analyzer.analyze(whole.text(), dialect());
    Layout layout = map.layout();
    int step = analysis.template().takesSuffix() ? 1 : layout.tbCount();
    List<Part> parts = new ArrayList<>();
    if (call.keys() == null) {
      for (int slot = 0; slot < layout.slots(); slot += step) {
        parts.add(part(slot, null, whole, analysis, parameters, List.of()));
      }
      return parts;
    }
    List<String> keys = keys(call, call.keys(), plan, parameters);
    Map<Integer, List<Integer>> bySlot =
        IntStream.range(0, keys.size())
            .boxed()
            .collect(
                groupingBy(
                    i -> map.placement().slot(keys.get(i)) / step * step,
                    TreeMap::new,
                    Collectors.toList()));
    for (Map.Entry<Integer, List<Integer>> shard : bySlot.entrySet()) {
      Fragment sql = plan.with(shard.getValue().stream().map(items::get).toList());
      parts.add(
          part(
              shard.getKey(),
              keys.get(shard.getValue().get(0)),
              sql,
              analyzer.analyze(sql.text(), dialect()),
              parameters,
              shard.getValue()));
    }
    return parts;
  }

  /**
   * Each item's key as the database gets it. Where the SQL does not show that, a row has its
   * element's.
   */
  private static List<String> keys(
      Call call, List<String> ofElements, SpanPlan plan, Parameters parameters) {
    List<Item> items = requireNonNull(plan.items());
    List<String> keys = new ArrayList<>(items.size());
    for (Item item : items) {
      Object value = item.key() == null ? null : parameters.value(item.key());
      String shown = (value == null || value.equals("")) ? null : KeyColumn.text(value);
      if (shown == null && !(plan.inserts() && items.size() == ofElements.size())) {
        throw new Refusal(
            Refusal.Reason.UNMERGEABLE,
            call.statement()
                + " has a key that is computed, missing or of no key's type, so its shard is unknown. Pass each key as a plain parameter.");
      }
      keys.add(shown != null ? shown : ofElements.get(keys.size()));
    }
    return keys;
  }

  private Part part(
      int slot,
      @Nullable String key,
      Fragment sql,
      Analysis analysis,
      Parameters parameters,
      List<Integer> items) {
    boolean split = analysis.template().takesSuffix();
    Route route =
        new Route(
            map.layout().database(slot), split ? map.layout().table(slot) : Route.UNSET, key, null);
    return new Part(
        databases.of(route),
        route,
        split ? map.shard(slot).tableSuffix() : "",
        sql,
        analysis,
        parameters,
        items);
  }

  void guard(Call call, Part part, Connection connection) throws SQLException {
    try {
      guard.check(
          call.statement(),
          part.analysis(),
          part.route(),
          use ->
              use.parameter() < 0
                  ? use.literal()
                  : part.parameters().value(part.sql().parameters().get(use.parameter())),
          part.database(),
          connection);
    } catch (SQLException e) {
      throw part.named(e);
    }
  }

  Ordering ordering(Database database, Connection connection) throws SQLException {
    Ordering ordering = orderings.get(database);
    if (ordering == null) {
      ordering = Ordering.of(database.dialect(), connection);
      orderings.put(database, ordering);
    }
    return ordering;
  }
}

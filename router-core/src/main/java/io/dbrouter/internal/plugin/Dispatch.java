package io.dbrouter.internal.plugin;

import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.guard.KeyGuard;
import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.Databases;
import io.dbrouter.internal.key.KeyRules;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import io.dbrouter.internal.span.Spanner;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.sql.Analyzer;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ibatis.mapping.MappedStatement;
import org.jspecify.annotations.Nullable;

/** Decides where a MyBatis statement goes. */
public final class Dispatch {
  final ShardMap map;
  final Routes routes;
  final Databases databases;
  final KeyGuard guard;
  final Traffic traffic;
  final Spanner spanner;

  /** While a statement with a selectKey runs: its database. */
  final ThreadLocal<@Nullable Database> keyParent;

  private final KeyRules keyRules;
  private final Analyzer analyzer;
  private final Map<String, MapperMethods> methods = new ConcurrentHashMap<>();

  public Dispatch(
      ShardMap map,
      Routes routes,
      KeyRules keyRules,
      Analyzer analyzer,
      Databases databases,
      KeyGuard guard,
      Traffic traffic) {
    this.traffic = traffic;
    this.spanner = new Spanner(map, databases, analyzer, guard, traffic);
    this.map = map;
    this.routes = routes;
    this.keyRules = keyRules;
    this.analyzer = analyzer;
    this.databases = databases;
    this.guard = guard;
    this.keyParent = new ThreadLocal<>();
  }

  MapperMethods methods(MappedStatement statement) {
    MapperMethods known = methods.get(statement.getId());
    return known != null
        ? known
        : methods.computeIfAbsent(statement.getId(), id -> MapperMethods.of(statement, keyRules));
  }

  Analysis analyze(String sql, Route route) throws SQLException {
    return analyzer.analyze(sql, databases.of(route).dialect());
  }

  /** The database for the statement, or a refusal. */
  Database database(MappedStatement statement, Analysis analysis, Route route) {
    for (int i = 0; i < analysis.unlisted().size(); i++) {
      checkNotPhysical(statement, analysis.unlisted().get(i));
    }
    if (analysis.sharded().isEmpty()) {
      return analysis.unlisted().isEmpty() ? databases.of(route) : unsharded(statement, analysis);
    }
    if (!route.isSet() && !map.tables().listsNone()) {
      throw noRoute(statement, analysis, "this thread has no route");
    }
    if (route.isSet() && route.table() == Route.UNSET && analysis.template().takesSuffix()) {
      throw noRoute(statement, analysis, "the route names a whole database and no table suffix");
    }
    return databases.of(route);
  }

  private Database unsharded(MappedStatement statement, Analysis analysis) {
    if (methods(statement).areRouted()) {
      throw new Refusal(
          Refusal.Reason.UNLISTED_TABLE,
          statement.getId()
              + " carries @DBRouter, but names only "
              + analysis.unlisted()
              + ", which db-router.tables does not list. List the table there, or move the statement"
              + " to a mapper without @DBRouter if its table lives in the default database.");
    }
    return databases.defaultDatabase();
  }

  private void checkNotPhysical(MappedStatement statement, String name) {
    Table table = map.tables().findByPhysicalName(name);
    if (table != null) {
      throw new Refusal(
          Refusal.Reason.UNLISTED_TABLE,
          statement.getId()
              + " names the physical table "
              + name
              + ", which every database has. Write "
              + table.name()
              + ", and choose the shard with ShardRouter.");
    }
  }

  private static Refusal noRoute(MappedStatement statement, Analysis analysis, String why) {
    return new Refusal(
        Refusal.Reason.NO_ROUTE,
        statement.getId()
            + " names the sharded table "
            + analysis.sharded().stream()
                .map(use -> use.table().name())
                .distinct()
                .collect(joining(" and "))
            + ", but "
            + why
            + ". Put @DBRouter on the method, or call it inside ShardRouter.run(key, ...)."
            + " A route reaches another thread only through ShardRouter.carry.");
  }

  String suffix(Route route) {
    return route.table() == Route.UNSET ? "" : map.names().suffixes().get(route.table());
  }
}

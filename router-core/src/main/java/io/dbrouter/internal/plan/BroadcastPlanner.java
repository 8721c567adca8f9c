package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Change;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Syntax;
import io.dbrouter.internal.sql.Tokens;
import io.dbrouter.internal.topology.BroadcastTable;
import io.dbrouter.internal.topology.Topology;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans statements that change a broadcast table, or that read one and no sharded table. */
final class BroadcastPlanner {
  private static final Pattern WRITING =
      Pattern.compile("(?i)\\b(INSERT|UPDATE|DELETE|MERGE|REPLACE|COPY|LOAD|TRUNCATE)\\b");
  private static final Pattern PRIVILEGES = Pattern.compile("(?i)\\s*(GRANT|REVOKE)\\b");

  private final Analysis analysis;
  private final Request request;
  private final Catalog catalog;
  private final List<String> databases;

  BroadcastPlanner(Analysis analysis, Request request, Topology topology) {
    this.analysis = analysis;
    this.request = request;
    this.catalog = request.catalog();
    this.databases = topology.databases();
  }

  /** For a text that cannot be parsed. Run as it is, it would change one copy and no other. */
  static boolean mayWrite(String sql, Topology topology) {
    return topology.listed(BroadcastTable.class).stream()
            .anyMatch(
                table ->
                    Pattern.compile("(?i)\\b" + Pattern.quote(table.name()) + "\\b")
                        .matcher(sql)
                        .find())
        && WRITING.matcher(sql).find()
        && !PRIVILEGES.matcher(sql).lookingAt();
  }

  /** Null for a query whose tables lie apart. */
  @Nullable Plan plan() {
    return switch (analysis.broadcastUse()) {
      case READS -> read();
      case LOCKS -> SinglePlanner.asWritten(analysis, request, 0, true);
      case CHANGES -> change();
      case DEFINES ->
          request.scope() instanceof Route.Database one
              ? SinglePlanner.asWritten(analysis, request, one.database(), true)
              : everywhere();
    };
  }

  /** Any copy will do, so it reads the one where the caller already is. */
  private @Nullable Plan read() {
    boolean writes = analysis.syntax().writes() || request.caller().writes();
    int home = catalog.inTransaction() ? catalog.homeShard() : Route.UNSET;
    if (analysis.unlistedSources().isEmpty()) {
      int routed = request.scope().database();
      return SinglePlanner.asWritten(
          analysis, request, routed >= 0 ? routed : Math.max(home, 0), writes);
    } else if (IntStream.range(0, databases.size()).anyMatch(catalog::isDefault)) {
      boolean seesOwnWrites = !writes && home >= 0 && catalog.isDefault(home);
      return SinglePlanner.asWritten(analysis, request, seesOwnWrites ? home : Route.UNSET, writes);
    } else if (writes || !(analysis.syntax().body() instanceof Query)) {
      throw refusal(
          "writes to a table of the default database, which has no copy of the broadcast table that it reads. Read that table first, and pass its values in.");
    }
    return null;
  }

  private Plan change() {
    Syntax syntax = analysis.syntax();
    if (request.scope() instanceof Route.Database) {
      throw refusal(
          "changes a broadcast table inside forEachDatabase, where every copy would get the change once for each database. Run it once, outside the loop.");
    }
    if (!(syntax.body() instanceof Change change)
        || change.returns()
        || syntax.changes().size() > 1) {
      throw refusal(
          "changes a broadcast table with RETURNING, or as a part of another statement. Write a plain INSERT, UPDATE or DELETE, and get new ids with useGeneratedKeys.");
    } else if (!analysis.sharded().isEmpty()
        || !(analysis.unlistedSources().isEmpty()
            || (catalog.isDefault(0) && change.target() != null))) {
      throw refusal(
          "may change a broadcast table, and also uses a table that is sharded or is not in the first database. Read that table first, and pass its values in. If the broadcast table is only read, put a table's alias before each column of SET.");
    }
    Tokens tokens = analysis.tokens();
    List<String> tables =
        BroadcastUse.changed(change, tokens, analysis.broadcast()).stream()
            .map(
                table -> {
                  if (table.schema() >= 0 && tokens.dialect().has(Trait.SCHEMA_IS_DATABASE)) {
                    throw refusal(
                        "names a database before a broadcast table, which is in all of them. Leave the database's name out.");
                  }
                  return tokens.text(table.name(), table.name() + 1);
                })
            .distinct()
            .toList();
    return new Plan.Broadcast(
        part(0),
        analysis,
        tables,
        new Reaches(analysis, request).of(change),
        change.verb() == Change.Verb.DELETE
            || tokens.is(change.span().from(), "REPLACE")
            || (change.verb() == Change.Verb.MERGE && change.assignments().isEmpty()));
  }

  private Plan everywhere() {
    if (analysis.syntax().tables().size() > analysis.broadcast().size()
        || analysis.syntax().statements().size() > 1) {
      throw refusal(
          "changes a broadcast table together with a table of another kind, or with another statement. Write one statement for each table.");
    }
    return new Plan.Write(
        IntStream.range(0, databases.size()).mapToObj(this::part).toList(), analysis);
  }

  private Plan.Part part(int database) {
    Fragment sql =
        Fragment.of(
            analysis.sql(),
            Math.max(request.firstParameter(), 0),
            analysis.tokens().parameterCount());
    return new Plan.Part(database, Route.UNSET, () -> databases.get(database), sql, List.of());
  }

  private Refusal refusal(String problem) {
    return request.refusal(Refusal.Reason.UNMERGEABLE, problem);
  }
}

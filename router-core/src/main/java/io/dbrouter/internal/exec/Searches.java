package io.dbrouter.internal.exec;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.dbrouter.internal.connection.Database;
import io.dbrouter.internal.connection.Inquiries;
import io.dbrouter.internal.connection.Session;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the shards that have rows for a write, with a few statements for each database. */
final class Searches {
  private static final int MOST_PER_STATEMENT = 64;
  private static final int MOST_PARAMETERS = 30_000;

  private Searches() {}

  static Plan resolve(
      Runner runner, Session session, Recipe recipe, Plan.Search search, Parameters parameters)
      throws SQLException {
    BitSet found = new BitSet();
    Map<Integer, List<Plan.Part>> byDatabase =
        search.probes().stream()
            .collect(groupingBy(Plan.Part::database, TreeMap::new, Collectors.toList()));
    for (List<Plan.Part> probes : byDatabase.values()) {
      Database database = runner.database(probes.get(0));
      Inquiries.search(
          session,
          database,
          connection -> {
            for (Fragment sql : unions(probes)) {
              Traffic.log(database.name(), sql.text());
              try (Statement statement = recipe.openQuery(connection, sql.text(), false);
                  ResultSet rows = recipe.query(statement, sql, parameters)) {
                while (rows.next()) {
                  found.set(rows.getInt(1));
                }
              }
            }
            return found;
          });
    }
    return search.then().on(found);
  }

  private static List<Fragment> unions(List<Plan.Part> probes) {
    int parameters = requireNonNull(probes.get(0).sql().parameters()).length;
    int size = Math.max(1, Math.min(MOST_PER_STATEMENT, MOST_PARAMETERS / (parameters + 1)));
    List<Fragment> unions = new ArrayList<>();
    for (int from = 0; from < probes.size(); from += size) {
      List<Plan.Part> chunk = probes.subList(from, Math.min(from + size, probes.size()));
      unions.add(Fragment.union(chunk.stream().map(Plan.Part::sql).toList()).build());
    }
    return unions;
  }
}

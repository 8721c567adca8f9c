package io.dbrouter.internal.exec;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.connection.Failures;
import io.dbrouter.internal.connection.Session;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.plan.Merge;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Fragment;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a query on its shards, and chooses how their rows are merged. */
final class MergedQuery implements Outcome {
  /** How many rows a stream holds, of all shards together. */
  private static final int STREAMED_ROWS = 10_000;

  private final Runner runner;
  private final Recipe recipe;
  private final Plan.Read plan;
  private final Merge merge;
  private final Parameters parameters;
  private final boolean streams;
  private @Nullable Execution execution;
  private @Nullable ResultSet result;

  /** {@code streamed} says that the caller takes the rows one by one. */
  MergedQuery(
      Runner runner, Recipe recipe, Plan.Read plan, Parameters parameters, boolean streamed) {
    this.runner = runner;
    this.recipe = recipe;
    this.plan = plan;
    this.merge = plan.merge();
    this.parameters = parameters;
    this.streams = streamed && merge.groups() == null && !plan.writes();
  }

  ResultSet run(Session session) throws SQLException {
    // PostgreSQL streams only inside a transaction.
    Execution own = new Execution(runner, session, plan.parts(), plan.writes(), streams);
    execution = own;
    try {
      ResultSet merged = merge(own);
      result = plan.labels() == null ? merged : Relabeled.of(merged, plan.labels());
      return result;
    } catch (SQLException | RuntimeException e) {
      Failures.after(e, this);
      throw e;
    }
  }

  private ResultSet merge(Execution own) throws SQLException {
    List<Plan.Part> parts = plan.parts();
    Ordering ordering = ordering(own);
    boolean sorted = merge.groups() == null && !merge.order().isEmpty();
    int fetchSize =
        !streams
            ? 0
            : ordering.dialect() == Dialect.MYSQL
                ? Integer.MIN_VALUE
                : Math.max(1, Math.min(1_000, STREAMED_ROWS / (sorted ? parts.size() : 1)));
    List<ShardQuery> queries = new ArrayList<>();
    if (streams && sorted && ordering.dialect() == Dialect.MYSQL) {
      // MySQL streams one result on a connection. A union loses types such as ENUM, so an empty
      // query tells them.
      Fragment none = Fragment.union(List.of(parts.get(0).sql())).add(" LIMIT 0").build();
      queries.add(query(own, parts.get(0), none, 0));
      for (List<Plan.Part> local : byDatabase(parts, part -> part)) {
        queries.add(query(own, local.get(0), union(local), fetchSize));
      }
    } else {
      parts.forEach(part -> queries.add(query(own, part, part.sql(), fetchSize)));
    }
    if (plan.writes()) { // locks are taken in the order of the shards
      Lanes.run(List.of(queries));
    } else if (sorted || !streams) {
      Lanes.run(byDatabase(queries, query -> query.part));
    }
    ResultSet first = queries.get(0).rows();
    Columns columns = Columns.of(first, merge, ordering);
    Rows rows =
        merge.groups() != null
            ? new GroupedRows(queries, merge, columns)
            : sorted
                ? new SortedRows(queries, merge.order(), columns)
                : new ChainedRows(queries, columns);
    long most = recipe.number("setMaxRows");
    long limit = most > 0 ? Math.min(most, plan.limit()) : plan.limit();
    return MergedResult.of(Rows.page(rows, plan.offset(), limit), first, columns, this::release);
  }

  private static <T> Collection<List<T>> byDatabase(List<T> items, Function<T, Plan.Part> part) {
    return items.stream()
        .collect(
            groupingBy(
                item -> part.apply(item).database(), LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private Ordering ordering(Execution own) throws SQLException {
    Plan.Part one = plan.parts().get(0);
    Ordering first = runner.ordering(runner.database(one), own.connection(one));
    for (Plan.Part part : plan.parts()) {
      if (merge.hiddenColumns() > 0
          && !runner.ordering(runner.database(part), own.connection(part)).equals(first)) {
        throw new Refusal(
            Refusal.Reason.UNMERGEABLE,
            "The query compares rows of "
                + runner.database(one)
                + " and "
                + runner.database(part)
                + ", which have different default collations or orders of nulls. Make them alike.");
      }
    }
    return first;
  }

  private Fragment union(List<Plan.Part> local) {
    String order =
        merge.order().stream()
            .map(
                sort -> Merge.hiddenName(sort.term().hidden()) + (sort.descending() ? " DESC" : ""))
            .collect(joining(", "));
    return local.size() == 1
        ? local.get(0).sql()
        : Fragment.union(local.stream().map(Plan.Part::sql).toList())
            .add(" ORDER BY " + order)
            .build();
  }

  private ShardQuery query(Execution own, Plan.Part part, Fragment sql, int fetchSize) {
    return new ShardQuery(
        part,
        own,
        () -> {
          Statement statement =
              recipe.openQuery(own.connection(part), sql.text(), merge.groups() != null);
          own.own(part, sql.text(), statement);
          statement.setFetchSize(fetchSize);
          return recipe.query(statement, sql, parameters);
        },
        runner.traffic);
  }

  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    return switch (method.getName()) {
      case "getResultSet" -> result;
      case "getUpdateCount" -> -1;
      case "getLargeUpdateCount" -> -1L;
      case "getMoreResults" -> {
        result = null;
        yield false;
      }
      default -> RoutedStatement.noResult(method);
    };
  }

  @Override
  public void release() throws SQLException {
    Execution open = execution;
    execution = null;
    if (open != null) {
      open.close();
    }
  }
}

package io.dbrouter.internal.exec;

import io.dbrouter.internal.connection.Database;
import io.dbrouter.internal.connection.Failures;
import io.dbrouter.internal.connection.Inquiries;
import io.dbrouter.internal.connection.Proxies;
import io.dbrouter.internal.connection.Workspace;
import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.dialect.ValueKind;
import io.dbrouter.internal.dialect.transfer.StagedColumn;
import io.dbrouter.internal.dialect.transfer.Transfer;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.plan.Inspector;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.plan.Stage;
import io.dbrouter.internal.plan.StagedQuery;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.traffic.Traffic;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Lets a database finish a query: it fetches the stages' rows, loads them, and runs the rest. */
final class Finisher implements Inspector {
  private final Call call;
  private final Runner runner;
  private final Transfer transfer;
  private final Plan.Finish finish;
  private long gathered;

  Finisher(Call call, Plan.Finish finish) throws SQLException {
    this.finish = finish;
    this.call = call;
    this.runner = call.runner();
    this.transfer = Transfer.of(runner.dialect());
  }

  /** Closing the result drops the tables, and gives the connection back. */
  ResultSet run() throws SQLException {
    StagedQuery plan = finish.planner().plan(this);
    Workspace workspace = load(plan);
    try {
      if (plan.gathers()) {
        runner.traffic.gathered(finish.callerName(), gathered, runner.gatherLimit);
      }
      return result(workspace, plan.query());
    } catch (SQLException | RuntimeException e) {
      Failures.after(e, workspace);
      throw e;
    }
  }

  @Override
  public Optional<String> value(StagedQuery subquery) throws SQLException {
    Dialect dialect = transfer.dialect();
    try (Workspace workspace = load(subquery)) {
      ResultSet rows = query(workspace, subquery.query(), 0, 2);
      ValueKind kind = ValueKind.of(rows.getMetaData(), 1, dialect);
      String type = rows.getMetaData().getColumnTypeName(1);
      // MariaDB rounds a quotient before some comparisons and not before others.
      if (!Literals.existFor(kind, dialect)
          || (isMariaDb() && kind == ValueKind.EXACT && rows.getMetaData().getScale(1) > 0)
          || rows.getMetaData().getColumnCount() > 1
          || hasSeveral(rows)) {
        return Optional.empty();
      }
      ResultSet text = query(workspace, Literals.asText(subquery.query(), kind, dialect), 0, 0);
      return text.next() ? Literals.of(text.getString(1), kind, type, dialect) : Optional.empty();
    }
  }

  @Override
  public boolean isMariaDb() {
    return runner.isMariaDb();
  }

  /** A connection that has the stages' tables. */
  private Workspace load(StagedQuery plan) throws SQLException {
    Workspace workspace = null;
    try (Fetcher fetcher = new Fetcher(call, transfer, finish.callerName(), gathered)) {
      for (Stage stage : plan.stages()) {
        fetcher.fetch(stage, describe(stage));
      }
      gathered = fetcher.gatheredRows();
      // A shard has the types and functions that the default database may lack.
      int database =
          plan.stages().stream()
              .mapToInt(stage -> stage.sample().database())
              .filter(index -> index >= 0)
              .findFirst()
              .orElse(Route.UNSET);
      workspace = Workspace.open(call.session(), runner.databases.get(database));
      new Loader(workspace, transfer, call.canceller()).load(fetcher.all(), plan.copies());
      return workspace;
    } catch (SQLException | IOException | RuntimeException e) {
      if (workspace != null) {
        Failures.after(e, workspace);
      }
      if (e instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e instanceof SQLException failure ? failure : spoolFailure((IOException) e);
    }
  }

  static SQLException spoolFailure(IOException cause) {
    return new SQLException(
        "The rows of a query across shards cannot be kept in a temporary file: "
            + cause
            + ". Make room in java.io.tmpdir.",
        cause);
  }

  /** A table that is made from a query has that query's types and collations. */
  private List<StagedColumn> describe(Stage stage) throws SQLException {
    Database database = runner.database(stage.sample());
    String table = stage.table() + "_shape";
    Fragment create =
        new Fragment.Builder().add(transfer.createAs(table)).add(stage.sample().sql()).build();
    try (Workspace workspace = Workspace.open(call.session(), database);
        Statement statement =
            call.recipe().openQuery(workspace.connection(), create.text(), false)) {
      transfer.drop(table).ifPresent(drop -> workspace.onClose(() -> workspace.execute(drop)));
      call.canceller()
          .run(statement, () -> call.recipe().execute(statement, create, call.parameters()));
      return transfer.describe(workspace.connection(), table);
    } catch (SQLException e) {
      Optional<String> right = transfer.missingRight(e);
      if (right.isPresent()) {
        throw new Refusal(
            Refusal.Reason.UNMERGEABLE,
            finish.callerName()
                + " must be finished in a temporary table, but the account of "
                + database
                + " may not create one. Grant it the right "
                + right.get()
                + " in every database.");
      }
      throw database.named(e);
    }
  }

  /** The rows stay open until the workspace is closed. */
  private ResultSet query(Workspace workspace, Fragment sql, int fetchSize, int mostRows)
      throws SQLException {
    Traffic.log(workspace.database().name(), sql.text());
    Statement statement = call.recipe().openQuery(workspace.connection(), sql.text(), false);
    workspace.onClose(statement);
    transfer.dialect().limitFetch(statement, fetchSize);
    statement.setMaxRows(mostRows);
    return call.canceller()
        .run(statement, () -> call.recipe().query(statement, sql, call.parameters()));
  }

  private ResultSet result(Workspace workspace, Fragment sql) throws SQLException {
    ResultSet rows =
        query(
            workspace,
            sql,
            call.streamed() ? call.streamingFetchSize(Integer.MAX_VALUE) : 0,
            (int) call.recipe().number("setMaxRows"));
    return Proxies.of(
        ResultSet.class,
        (method, args) -> {
          if (!method.getName().equals("close")) {
            return Proxies.forward(rows, method, args);
          }
          workspace.close();
          return null;
        });
  }

  @Override
  public Shape shape(Plan.Part query) throws SQLException {
    return Inquiries.ask(
        call.session(),
        runner.database(query),
        connection -> {
          try (Statement statement =
                  call.recipe().openQuery(connection, query.sql().text(), false);
              ResultSet rows =
                  call.canceller()
                      .run(
                          statement,
                          () -> call.recipe().query(statement, query.sql(), call.parameters()))) {
            ResultSetMetaData shape = rows.getMetaData();
            List<Column> columns = new ArrayList<>();
            for (int i = 1; i <= shape.getColumnCount(); i++) {
              columns.add(
                  new Column(
                      shape.getColumnLabel(i),
                      shape.getColumnTypeName(i).toUpperCase(Locale.ROOT),
                      shape.getPrecision(i),
                      shape.getScale(i)));
            }
            return new Shape(columns, rows.next());
          }
        });
  }

  @Override
  public List<String> primaryKey(int database, String table) throws SQLException {
    return Inquiries.ask(
        call.session(),
        runner.databases.get(database),
        connection -> {
          try (PreparedStatement query =
              connection.prepareStatement(
                  "SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey)"
                      + " WHERE indisprimary AND indrelid = ?::regclass")) {
            query.setString(1, table);
            List<String> names = new ArrayList<>();
            try (ResultSet rows = query.executeQuery()) {
              while (rows.next()) {
                names.add(rows.getString(1));
              }
            }
            return names;
          }
        });
  }

  private static boolean hasSeveral(ResultSet rows) throws SQLException {
    int count = 0;
    while (count < 2 && rows.next()) {
      count++;
    }
    return count > 1;
  }
}

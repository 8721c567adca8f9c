package io.dbrouter.internal.exec;

import io.dbrouter.internal.connection.Database;
import io.dbrouter.internal.connection.Failures;
import io.dbrouter.internal.connection.Inquiries;
import io.dbrouter.internal.connection.Proxies;
import io.dbrouter.internal.connection.Workspace;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.plan.Finishing;
import io.dbrouter.internal.plan.Inspector;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.plan.Stage;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.traffic.Traffic;
import io.dbrouter.internal.transfer.StagedColumn;
import io.dbrouter.internal.transfer.Transfer;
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

  Finisher(Call call) throws SQLException {
    this.call = call;
    this.runner = call.runner();
    this.transfer = Transfer.of(runner.dialect());
  }

  /** Closing the result drops the tables, and gives the connection back. */
  ResultSet run(Plan.Finish finish) throws SQLException {
    Finishing plan = finish.planner().plan(this);
    Workspace workspace = null;
    try (Fetcher fetcher = new Fetcher(call, transfer, finish.statement())) {
      for (Stage stage : plan.stages()) {
        fetcher.fetch(stage, describe(stage, finish));
      }
      if (plan.gathers()) {
        runner.traffic.gathered(finish.statement(), fetcher.gatheredRows(), runner.gatherLimit);
      }
      // A shard has the types and functions that the default database may lack.
      int database =
          plan.stages().stream()
              .mapToInt(stage -> stage.sample().database())
              .filter(index -> index >= 0)
              .findFirst()
              .orElse(Route.UNSET);
      workspace = Workspace.open(call.session(), runner.databases.get(database));
      new Loader(workspace, transfer, call.watch()).load(fetcher.all(), plan.copies());
      return query(workspace, plan.query());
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
  private List<StagedColumn> describe(Stage stage, Plan.Finish finish) throws SQLException {
    Database database = runner.database(stage.sample());
    String table = stage.table() + "_shape";
    Fragment create =
        new Fragment.Builder().add(transfer.createAs(table)).add(stage.sample().sql()).build();
    try (Workspace workspace = Workspace.open(call.session(), database);
        Statement statement =
            call.recipe().openQuery(workspace.connection(), create.text(), false)) {
      transfer.drop(table).ifPresent(drop -> workspace.onClose(() -> workspace.execute(drop)));
      call.watch()
          .run(statement, () -> call.recipe().execute(statement, create, call.parameters()));
      return transfer.describe(workspace.connection(), table);
    } catch (SQLException e) {
      Optional<String> right = transfer.missingRight(e);
      if (right.isPresent()) {
        throw new Refusal(
            Refusal.Reason.UNMERGEABLE,
            finish.statement()
                + " must be finished in a temporary table, but the account of "
                + database
                + " may not create one. Grant it the right "
                + right.get()
                + " in every database.");
      }
      throw database.named(e);
    }
  }

  private ResultSet query(Workspace workspace, Fragment sql) throws SQLException {
    Traffic.log(workspace.database().name(), sql.text());
    Statement statement = call.recipe().openQuery(workspace.connection(), sql.text(), false);
    workspace.onClose(statement);
    statement.setFetchSize(call.streamed() ? call.streamingFetchSize(Integer.MAX_VALUE) : 0);
    if (call.recipe().number("setMaxRows") > 0) {
      statement.setMaxRows((int) call.recipe().number("setMaxRows"));
    }
    ResultSet rows =
        call.watch().run(statement, () -> call.recipe().query(statement, sql, call.parameters()));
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
                  call.watch()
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
}

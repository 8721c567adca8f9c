package io.dbrouter.internal.plugin;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.Lease;
import io.dbrouter.internal.jdbc.LogicalConnection;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.executor.ReuseExecutor;
import org.apache.ibatis.executor.keygen.SelectKeyGenerator;
import org.apache.ibatis.executor.parameter.ParameterHandler;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.SqlCommandType;
import org.apache.ibatis.mapping.StatementType;
import org.apache.ibatis.session.ResultHandler;
import org.jspecify.annotations.Nullable;

/** Runs one statement on its database, with physical table names, after the key guard. */
final class RoutedHandler implements StatementHandler {

  /** Keeps a user's text from being taken for a tag. */
  private static final String TAG =
      " /* db-router " + Long.toHexString(ThreadLocalRandom.current().nextLong()) + " ";

  /** Other plugins reach MyBatis's own handler through a field of this name. */
  private final StatementHandler delegate;

  private final Dispatch dispatch;
  private final MappedStatement mapped;
  private final Route route;
  private @Nullable String tag;
  private @Nullable Analysis analysis;
  private String physicalSql = "";
  private @Nullable Lease lease;

  RoutedHandler(StatementHandler delegate, Dispatch dispatch, Route route) {
    this.delegate = delegate;
    this.dispatch = dispatch;
    this.mapped = Internals.statement(delegate);
    this.route = route;
  }

  /** The batch and reuse executors compare this text, so it must differ between shards. */
  @Override
  public BoundSql getBoundSql() {
    BoundSql boundSql = delegate.getBoundSql();
    if (lease == null && RoutedExecutor.keepsStatements(Internals.executor(delegate))) {
      tag = TAG + route.id() + " */";
      if (!boundSql.getSql().endsWith(tag)) {
        Internals.setSql(boundSql, boundSql.getSql() + tag);
      }
    }
    return boundSql;
  }

  /** Only now have all other plugins had their say on the SQL. */
  private Lease resolveAndLease(Connection connection) throws SQLException {
    String sql = delegate.getBoundSql().getSql();
    analysis = dispatch.analyze(tag == null ? sql : sql.replace(tag, ""), route);
    Database database = dispatch.database(mapped, analysis, route);
    boolean isSelectKey = mapped.getId().endsWith(SelectKeyGenerator.SELECT_KEY_SUFFIX);
    if (isSelectKey || mapped.getKeyGenerator() instanceof SelectKeyGenerator) {
      database = besideSelectKey(database, isSelectKey);
    }
    boolean writes =
        analysis.writes()
            || isSelectKey
            || mapped.getSqlCommandType() != SqlCommandType.SELECT
            || mapped.isDirtySelect();
    physicalSql =
        route.isSet()
            ? analysis.template().with(dispatch.suffix(route))
            : analysis.template().logical();
    Traffic.log(database.name(), physicalSql);
    lease = connection.unwrap(LogicalConnection.class).lease(database, writes);
    return lease;
  }

  private Database besideSelectKey(Database own, boolean isSelectKey) {
    Database parent = dispatch.keyParent.get();
    if (parent == null || parent.equals(own)) {
      return own;
    } else if (isSelectKey) {
      return parent;
    }
    throw new Refusal(
        Refusal.Reason.WRONG_SHARD,
        mapped.getId()
            + " goes to "
            + own
            + ", but its selectKey ran on "
            + parent
            + ". Call it outside the route.");
  }

  @Override
  public Statement prepare(Connection connection, Integer transactionTimeout) throws SQLException {
    Lease granted = resolveAndLease(connection);
    Internals.setSql(delegate.getBoundSql(), physicalSql);
    // MyBatis's logger or a proxy may wrap the connection, so it cannot just be swapped for the
    // physical one. While aimed, LogicalConnection.statement returns the pool's own statement.
    granted.aim();
    try {
      return delegate.prepare(connection, transactionTimeout);
    } catch (SQLException e) {
      throw granted.database().named(e);
    } finally {
      granted.stopAiming();
      restoreSql();
    }
  }

  private void restoreSql() {
    Internals.setSql(delegate.getBoundSql(), requireNonNull(analysis).template().logical());
  }

  @Override
  public void parameterize(Statement statement) throws SQLException {
    boolean isNew = lease != null;
    // A kept statement skips prepare, but not the rules.
    Lease granted =
        lease != null
            ? lease
            : resolveAndLease(Internals.executor(delegate).getTransaction().getConnection());
    Analysis analyzed = requireNonNull(analysis);
    granted.start(statement);
    boolean passed = false;
    try {
      BoundValues values = new BoundValues(statement, analyzed);
      delegate.parameterize(values.recorder());
      if (route.isSet()) {
        dispatch.guard.check(
            mapped.getId(), analyzed, route, values, granted.database(), granted.physical());
      }
      passed = true;
    } catch (SQLException e) {
      throw granted.database().named(e);
    } finally {
      // An earlier call may have left rows in a kept statement's batch, so only a new one goes.
      if (!passed && isNew) {
        discard(statement, granted);
      }
    }
  }

  private void discard(Statement statement, Lease granted) throws SQLException {
    // The reuse executor has kept it already, and would hand it out closed.
    if (!(RoutedExecutor.base(Internals.executor(delegate)) instanceof ReuseExecutor)) {
      statement.close();
    }
    granted.finish(statement);
  }

  private interface Execution<T extends @Nullable Object> {
    T run() throws SQLException;
  }

  private <T extends @Nullable Object> T execute(Execution<T> execution) throws SQLException {
    // An unprepared statement reads its text only now.
    boolean unprepared = mapped.getStatementType() == StatementType.STATEMENT;
    if (unprepared) {
      Internals.setSql(delegate.getBoundSql(), physicalSql);
    }
    Database database = requireNonNull(lease).database();
    long start = dispatch.traffic.now();
    try {
      return execution.run();
    } catch (SQLException e) {
      throw database.named(e);
    } finally {
      dispatch.traffic.ran(
          database.index(),
          requireNonNull(analysis).template().takesSuffix() ? route.table() : Route.UNSET,
          start);
      if (unprepared) {
        restoreSql();
      }
    }
  }

  private <T> T executeAndFinish(Statement statement, Execution<T> execution) throws SQLException {
    try {
      return execute(execution);
    } finally {
      requireNonNull(lease).finish(statement);
    }
  }

  @Override
  public int update(Statement statement) throws SQLException {
    return executeAndFinish(statement, () -> delegate.update(statement));
  }

  @Override
  @SuppressWarnings("rawtypes") // as StatementHandler declares it
  public <E> List<E> query(Statement statement, ResultHandler resultHandler) throws SQLException {
    return executeAndFinish(statement, () -> delegate.query(statement, resultHandler));
  }

  @Override
  public <E> Cursor<E> queryCursor(Statement statement) throws SQLException {
    Cursor<E> cursor = execute(() -> delegate.queryCursor(statement));
    return new RoutedCursor<>(
        cursor, dispatch.routes, route, () -> requireNonNull(lease).finish(statement));
  }

  @Override
  public void batch(Statement statement) throws SQLException {
    execute(
        () -> {
          delegate.batch(statement);
          return statement;
        });
  }

  @Override
  public ParameterHandler getParameterHandler() {
    return delegate.getParameterHandler();
  }
}

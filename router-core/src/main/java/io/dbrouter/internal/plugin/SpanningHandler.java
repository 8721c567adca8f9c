package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.LogicalConnection;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.span.Spanner;
import io.dbrouter.internal.span.SpanningStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.executor.keygen.SelectKeyGenerator;
import org.apache.ibatis.executor.parameter.ParameterHandler;
import org.apache.ibatis.executor.statement.StatementHandler;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.StatementType;
import org.apache.ibatis.session.ResultHandler;
import org.jspecify.annotations.Nullable;

/** Runs one statement on several shards, through a {@link SpanningStatement}. */
final class SpanningHandler implements StatementHandler {
  /** Other plugins reach MyBatis's own handler through a field of this name. */
  private final StatementHandler delegate;

  private final Dispatch dispatch;
  private final MappedStatement mapped;
  private final Route route;

  SpanningHandler(StatementHandler delegate, Dispatch dispatch, Route route) {
    this.delegate = delegate;
    this.dispatch = dispatch;
    this.mapped = Internals.statement(delegate);
    this.route = route;
  }

  /** Refuses what cannot be done for each shard. It must come before a selectKey has run. */
  static void checkKind(MappedStatement mapped) {
    if (mapped.getStatementType() != StatementType.PREPARED
        || mapped.getKeyGenerator() instanceof SelectKeyGenerator) {
      throw new Refusal(
          Refusal.Reason.UNMERGEABLE,
          mapped.getId()
              + " spans shards, so it can have no selectKey and no other statementType than PREPARED. Use useGeneratedKeys, or call it for each key.");
    }
  }

  @Override
  public Statement prepare(Connection connection, Integer transactionTimeout) throws SQLException {
    return delegate.prepare(
        SpanningStatement.preparer(dispatch.spanner, connection.unwrap(LogicalConnection.class)),
        transactionTimeout);
  }

  @Override
  public void parameterize(Statement statement) throws SQLException {
    spanning(statement)
        .begin(new Spanner.Call(mapped.getId(), delegate.getBoundSql().getSql(), route.keys()));
    delegate.parameterize(statement);
  }

  private static SpanningStatement spanning(Statement statement) throws SQLException {
    return statement.unwrap(SpanningStatement.class);
  }

  @Override
  public void batch(Statement statement) throws SQLException {
    delegate.batch(statement);
  }

  @Override
  public int update(Statement statement) throws SQLException {
    try {
      return delegate.update(statement);
    } finally {
      spanning(statement).finish();
    }
  }

  @Override
  @SuppressWarnings("rawtypes") // as StatementHandler declares it
  public <E> List<E> query(Statement statement, @Nullable ResultHandler resultHandler)
      throws SQLException {
    spanning(statement).setStreamed(resultHandler != null);
    try {
      return delegate.query(statement, resultHandler);
    } finally {
      spanning(statement).finish();
    }
  }

  @Override
  public <E> Cursor<E> queryCursor(Statement statement) throws SQLException {
    SpanningStatement spanning = spanning(statement);
    spanning.setStreamed(true);
    try {
      Cursor<E> cursor = delegate.queryCursor(statement);
      return new RoutedCursor<>(cursor, dispatch.routes, Route.NONE, spanning.execution()::close);
    } catch (SQLException | RuntimeException e) {
      spanning.finish();
      throw e;
    }
  }

  @Override
  public BoundSql getBoundSql() {
    return delegate.getBoundSql();
  }

  @Override
  public ParameterHandler getParameterHandler() {
    return delegate.getParameterHandler();
  }
}

package io.dbrouter.internal.plugin;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.LogicalConnection;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.EmptyList;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ibatis.cache.CacheKey;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.executor.BaseExecutor;
import org.apache.ibatis.executor.BatchExecutor;
import org.apache.ibatis.executor.BatchResult;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.executor.SimpleExecutor;
import org.apache.ibatis.executor.keygen.SelectKeyGenerator;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.SqlCommandType;
import org.apache.ibatis.reflection.MetaObject;
import org.apache.ibatis.session.ResultHandler;
import org.apache.ibatis.session.RowBounds;
import org.apache.ibatis.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/** Runs each statement under its route, and puts the route into the keys of both caches. */
@SuppressWarnings("rawtypes") // as Executor declares them
final class RoutedExecutor implements Executor {
  private final Executor delegate;
  private final BaseExecutor base;
  private final Dispatch dispatch;

  /** A nested select's parameter is a column's value, so it takes its parent's route instead. */
  private final boolean nested;

  private List<BatchResult> flushedEarly = List.of();

  private RoutedExecutor(Executor delegate, BaseExecutor base, Dispatch dispatch, boolean nested) {
    this.delegate = delegate;
    this.base = base;
    this.dispatch = dispatch;
    this.nested = nested;
  }

  static Executor wrap(Executor executor, BaseExecutor base, Dispatch dispatch) {
    // Nested selects pass by all plugins, and call this wrapper.
    base.setExecutorWrapper(new RoutedExecutor(executor, base, dispatch, true));
    return new RoutedExecutor(executor, base, dispatch, false);
  }

  /** Whether the executor may run a statement on one that it prepared for an earlier call. */
  static boolean keepsStatements(Executor executor) {
    return !(base(executor) instanceof SimpleExecutor);
  }

  /** MyBatis's own executor behind the one that a statement handler holds. */
  static Executor base(Executor executor) {
    return executor instanceof RoutedExecutor routed ? routed.base : executor;
  }

  Dispatch dispatch() {
    return dispatch;
  }

  private Route route(MappedStatement statement, @Nullable Object parameter) {
    MapperMethods methods = dispatch.methods(statement);
    try {
      Route route =
          nested && !methods.allShards()
              ? dispatch.routes.enclosing()
              : methods.route(parameter, dispatch.routes);
      if (route.spans()) {
        SpanningHandler.checkKind(statement);
      }
      return route;
    } catch (Refusal e) {
      throw dispatch.traffic.failed(e);
    }
  }

  private <E> List<E> noRows(MappedStatement statement, BoundSql boundSql) throws SQLException {
    return NoRows.list(statement, emptyList(boundSql));
  }

  private int noUpdate(MappedStatement statement, @Nullable Object parameter) throws SQLException {
    if (statement.getSqlCommandType() != SqlCommandType.INSERT) {
      emptyList(statement.getBoundSql(parameter)); // which refuses what would match rows
    }
    return 0;
  }

  private EmptyList emptyList(BoundSql boundSql) throws SQLException {
    return new EmptyList(boundSql.getSql(), dispatch.databases.defaultDatabase().dialect());
  }

  @Override
  public CacheKey createCacheKey(
      MappedStatement statement, Object parameter, RowBounds bounds, BoundSql boundSql) {
    CacheKey key = delegate.createCacheKey(statement, parameter, bounds, boundSql);
    Route route = RouteTag.of(boundSql);
    if (route == null) {
      route = route(statement, parameter);
      RouteTag.set(boundSql, route);
    }
    key.update(route.id());
    return key;
  }

  @Override
  public <E> List<E> query(
      MappedStatement statement, Object parameter, RowBounds bounds, ResultHandler handler)
      throws SQLException {
    Route route = route(statement, parameter);
    try (var unused = dispatch.routes.ensure(route)) {
      BoundSql boundSql = statement.getBoundSql(parameter);
      CacheKey key = delegate.createCacheKey(statement, parameter, bounds, boundSql);
      key.update(route.id());
      return route.hasNoKeys()
          ? noRows(statement, boundSql)
          : delegate.query(statement, parameter, bounds, handler, key, boundSql);
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  @Override
  public <E> List<E> query(
      MappedStatement statement,
      Object parameter,
      RowBounds bounds,
      ResultHandler handler,
      CacheKey key,
      @Nullable BoundSql boundSql)
      throws SQLException {
    // A deserialized lazy select has no SQL yet, and has lost its route.
    Route route = boundSql == null ? Route.NONE : RouteTag.of(boundSql);
    if (route == null) {
      route = route(statement, parameter);
      key.update(route.id());
    }
    try (var unused = dispatch.routes.ensure(route)) {
      return route.hasNoKeys()
          ? noRows(statement, requireNonNull(boundSql))
          : delegate.query(statement, parameter, bounds, handler, key, boundSql);
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  @Override
  public <E> Cursor<E> queryCursor(MappedStatement statement, Object parameter, RowBounds bounds)
      throws SQLException {
    Route route = route(statement, parameter);
    try (var unused = dispatch.routes.ensure(route)) {
      return route.hasNoKeys()
          ? NoRows.cursor(noRows(statement, statement.getBoundSql(parameter)))
          : delegate.queryCursor(statement, parameter, bounds);
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  @Override
  public int update(MappedStatement statement, Object parameter) throws SQLException {
    Route route = route(statement, parameter);
    try (var unused = dispatch.routes.ensure(route)) {
      if (route.hasNoKeys()) {
        return noUpdate(statement, parameter);
      }
      return statement.getKeyGenerator() instanceof SelectKeyGenerator generator
          ? updateWithSelectKey(statement, parameter, route, generator)
          : delegate.update(statement, parameter);
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  /** A selectKey runs where its parent does, since LAST_INSERT_ID() belongs to the connection. */
  private int updateWithSelectKey(
      MappedStatement statement, Object parameter, Route route, SelectKeyGenerator generator)
      throws SQLException {
    dispatch.keyParent.set(parentDatabase(statement, parameter, route));
    try {
      int count = delegate.update(statement, parameter);
      if (base instanceof BatchExecutor && !Internals.runsBefore(generator)) {
        // At a later flush the route would be gone, and every row would get the last row's id.
        flushedEarly = flushedEarly.isEmpty() ? new ArrayList<>() : flushedEarly;
        flushedEarly.addAll(delegate.flushStatements());
      }
      return count;
    } finally {
      dispatch.keyParent.remove();
    }
  }

  private Database parentDatabase(MappedStatement statement, Object parameter, Route route)
      throws SQLException {
    String sql;
    try {
      sql = statement.getBoundSql(parameter).getSql();
    } catch (RuntimeException needsTheKeyFirst) {
      return dispatch.databases.of(route); // the handler refuses if the SQL then goes elsewhere
    }
    return dispatch.database(statement, dispatch.analyze(sql, route), route);
  }

  @Override
  public List<BatchResult> flushStatements() throws SQLException {
    List<BatchResult> earlier = flushedEarly;
    flushedEarly = List.of();
    try {
      List<BatchResult> results = delegate.flushStatements();
      return earlier.isEmpty()
          ? results
          : Stream.concat(earlier.stream(), results.stream())
              .collect(Collectors.toCollection(ArrayList::new));
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  @Override
  public void commit(boolean required) throws SQLException {
    flushedEarly = List.of();
    try {
      // Under Spring this comes before the real commit, and would publish doomed rows to the cache.
      delegate.getTransaction().getConnection().unwrap(LogicalConnection.class).checkCanCommit();
      delegate.commit(required);
    } catch (RuntimeException e) {
      throw dispatch.traffic.failed(e);
    }
  }

  @Override
  public void rollback(boolean required) throws SQLException {
    flushedEarly = List.of();
    delegate.rollback(required);
  }

  @Override
  public boolean isCached(MappedStatement statement, CacheKey key) {
    return delegate.isCached(statement, key);
  }

  @Override
  public void clearLocalCache() {
    delegate.clearLocalCache();
  }

  @Override
  public void deferLoad(
      MappedStatement statement, MetaObject result, String property, CacheKey key, Class<?> type) {
    delegate.deferLoad(statement, result, property, key, type);
  }

  @Override
  public Transaction getTransaction() {
    return delegate.getTransaction();
  }

  @Override
  public void close(boolean forceRollback) {
    delegate.close(forceRollback);
  }

  @Override
  public boolean isClosed() {
    return delegate.isClosed();
  }

  @Override
  public void setExecutorWrapper(Executor executor) {
    throw new UnsupportedOperationException("Nested selects must pass through the router.");
  }
}

package io.dbrouter.internal.jdbc;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.ForwardingConnection.StatementFactory;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A statement of plain JDBC. It is not rewritten, but each execution obeys the route and the
 * one-writer rule.
 */
final class PlainStatement implements Proxies.Handler {
  private final LogicalConnection connection;
  private final RoutingDataSource source;
  private final @Nullable String preparedSql;
  private final StatementFactory<?> factory;

  /** Made before the SQL, and so the connection, was known. */
  private final Map<Method, Object[]> settings = new LinkedHashMap<>();

  private @Nullable Bound bound;
  private boolean batching;
  private boolean closed;

  private record Bound(Lease lease, Statement statement) {}

  private PlainStatement(
      LogicalConnection connection,
      RoutingDataSource source,
      @Nullable String preparedSql,
      StatementFactory<?> factory) {
    this.connection = connection;
    this.source = source;
    this.preparedSql = preparedSql;
    this.factory = factory;
  }

  static <S extends Statement> S create(
      LogicalConnection connection,
      RoutingDataSource source,
      Class<S> type,
      @Nullable String sql,
      StatementFactory<S> factory)
      throws SQLException {
    PlainStatement handler = new PlainStatement(connection, source, sql, factory);
    if (sql != null) {
      handler.bind(source.routedDatabase(), source.mayWrite(sql));
    }
    return Proxies.of(type, handler);
  }

  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    String name = method.getName();
    if (name.equals("close")) {
      closed = true;
      unbind();
      return null;
    } else if (name.equals("isClosed")) {
      return closed || connection.isClosed() || (bound != null && bound.statement().isClosed());
    } else if (closed) {
      throw new SQLException("The statement is closed.");
    } else if (name.equals("getConnection")) {
      return connection;
    } else if (name.startsWith("execute") || name.equals("addBatch")) {
      return execute(method, args);
    } else if (preparedSql == null && name.startsWith("set")) {
      settings.put(method, args);
      return bound == null ? null : Proxies.forward(bound.statement(), method, args);
    }
    batching &= !name.equals("clearBatch");
    return Proxies.forward(
        (bound != null ? bound : bind(source.routedDatabase(), false)).statement(), method, args);
  }

  private @Nullable Object execute(Method method, Object[] args) throws SQLException {
    String sql = args.length > 0 ? (String) args[0] : preparedSql;
    // What was prepared or batched inside a route may be run after the route has ended.
    Database database =
        bound != null && args.length == 0 && !source.route().isSet()
            ? bound.lease().database()
            : source.routedDatabase();
    Bound target = bind(database, sql == null ? batching : source.mayWrite(sql));
    batching =
        method.getName().equals("addBatch") || (batching && !method.getName().endsWith("Batch"));
    try {
      return Proxies.forward(target.statement(), method, args);
    } catch (SQLException e) {
      throw database.named(e);
    }
  }

  private Bound bind(Database database, boolean writes) throws SQLException {
    boolean fixed = preparedSql != null || batching;
    if (bound != null && !bound.lease().database().equals(database)) {
      if (fixed) {
        throw moved(bound.lease().database(), database);
      }
      unbind();
    }
    Lease lease = connection.lease(database, writes);
    if (bound != null && !bound.lease().physical().equals(lease.physical())) {
      if (fixed && writes) {
        throw moved(bound.lease().database(), database);
      } else if (!fixed) {
        unbind();
      }
    }
    if (bound == null) {
      bound = new Bound(lease, factory.create(lease.physical()));
      lease.start(bound.statement());
      for (Map.Entry<Method, Object[]> setting : settings.entrySet()) {
        Proxies.forward(bound.statement(), setting.getKey(), setting.getValue());
      }
    }
    return bound;
  }

  private static Refusal moved(Database prepared, Database routed) {
    return new Refusal(
        Refusal.Reason.WRONG_SHARD,
        "A JDBC statement was prepared for "
            + prepared
            + " and is now run for "
            + routed
            + ". Prepare it inside the route and the transaction that run it.");
  }

  private void unbind() throws SQLException {
    Bound old = bound;
    bound = null;
    if (old != null) {
      try {
        old.statement().close();
      } finally {
        old.lease().finish(old.statement());
      }
    }
  }
}

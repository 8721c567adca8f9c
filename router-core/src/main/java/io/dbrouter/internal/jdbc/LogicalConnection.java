package io.dbrouter.internal.jdbc;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.ForwardingConnection.StatementFactory;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Stands for all databases. Spring takes a connection before any key is known and MyBatis keeps it,
 * so the physical one is chosen for each statement. Like any connection, it serves one thread.
 */
public final class LogicalConnection extends ForwardingConnection {
  private final RoutingDataSource source;
  private final Bindings bindings = new Bindings();
  private boolean closed;

  /** Where the plugin wants the next statement; null for plain JDBC. */
  private @Nullable Binding aim;

  LogicalConnection(RoutingDataSource source) {
    this.source = source;
  }

  /** The right to run one statement on one database. */
  public Lease lease(Database database, boolean writes) throws SQLException {
    checkOpen();
    try {
      return new Lease(this, bindings, bindings.bind(database, writes));
    } catch (Refusal e) {
      throw source.traffic().failed(e);
    }
  }

  /** The right to run one call on several databases, which come in their fixed order. */
  public SpanLease span(List<Database> databases, boolean writes, boolean atomic)
      throws SQLException {
    checkOpen();
    return SpanLease.open(bindings, databases, writes, atomic);
  }

  void aim(@Nullable Binding binding) {
    aim = binding;
  }

  /** Fails if an earlier refusal or a move has left the transaction unable to commit. */
  public void checkCanCommit() throws SQLException {
    bindings.checkCanCommit();
  }

  @Override
  <S extends Statement> S statement(
      Class<S> type, @Nullable String sql, StatementFactory<S> factory) throws SQLException {
    checkOpen();
    return aim != null
        ? factory.create(aim.connection)
        : PlainStatement.create(this, source, type, sql, factory);
  }

  @Override
  Connection physical() throws SQLException {
    checkOpen();
    return bindings.any(source.routedDatabase(), source.route().isSet());
  }

  private void checkOpen() throws SQLException {
    if (closed) {
      throw new SQLNonTransientConnectionException("The connection is closed.", "08003");
    }
  }

  private void setMode(boolean autoCommit, boolean readOnly, int isolation) throws SQLException {
    checkOpen();
    bindings.setMode(new Mode(autoCommit, readOnly, isolation));
  }

  @Override
  public void setAutoCommit(boolean autoCommit) throws SQLException {
    try {
      setMode(autoCommit, isReadOnly(), bindings.mode().isolation());
    } catch (RoutingException rolledBack) {
      // Callers do this while they clean up, and go on to close only after an SQLException.
      throw new SQLException(rolledBack.getMessage(), rolledBack);
    }
  }

  @Override
  public boolean getAutoCommit() {
    return bindings.mode().autoCommit();
  }

  @Override
  public void setReadOnly(boolean readOnly) throws SQLException {
    setMode(getAutoCommit(), readOnly, bindings.mode().isolation());
  }

  @Override
  public boolean isReadOnly() {
    return bindings.mode().readOnly();
  }

  @Override
  public void setTransactionIsolation(int level) throws SQLException {
    setMode(getAutoCommit(), isReadOnly(), level);
  }

  @Override
  public int getTransactionIsolation() throws SQLException {
    Binding home = bindings.home();
    return home == null ? bindings.mode().isolation() : home.connection.getTransactionIsolation();
  }

  @Override
  public void commit() throws SQLException {
    checkOpen();
    try {
      bindings.commit();
    } catch (Refusal e) {
      throw source.traffic().failed(e);
    }
  }

  @Override
  public void rollback() throws SQLException {
    checkOpen();
    bindings.rollback();
  }

  @Override
  public Savepoint setSavepoint() throws SQLException {
    return bindings.savepoint(null);
  }

  @Override
  public Savepoint setSavepoint(String name) throws SQLException {
    return bindings.savepoint(name);
  }

  @Override
  public void rollback(Savepoint savepoint) throws SQLException {
    bindings.rollback(savepoint);
  }

  @Override
  public void releaseSavepoint(Savepoint savepoint) throws SQLException {
    bindings.release(savepoint);
  }

  @Override
  public void close() throws SQLException {
    closed = true;
    bindings.close();
  }

  @Override
  public void abort(Executor executor) throws SQLException {
    Binding home = bindings.home();
    if (home != null) {
      home.connection.abort(executor);
    }
    close();
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    return !closed && physical().isValid(seconds);
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    Binding home = bindings.home();
    return home == null ? null : home.connection.getWarnings();
  }

  @Override
  public void clearWarnings() throws SQLException {
    Binding home = bindings.home();
    if (home != null) {
      home.connection.clearWarnings();
    }
  }

  /** Answers what Spring asks before any SQL without a connection, so no outage can delay it. */
  @Override
  public DatabaseMetaData getMetaData() {
    Product product = source.routedDatabase().product();
    return Proxies.of(
        DatabaseMetaData.class,
        (method, args) ->
            switch (method.getName()) {
              case "supportsSavepoints",
                  "supportsBatchUpdates",
                  "supportsMultipleResultSets",
                  "supportsTransactions" ->
                  true;
              case "getConnection" -> this;
              case "getDatabaseProductName" ->
                  product.isKnown()
                      ? product.name()
                      : physical().getMetaData().getDatabaseProductName();
              default -> Proxies.forward(physical().getMetaData(), method, args);
            });
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    // There is no telling what a driver's own API will do, so it counts as a write.
    return type.isInstance(this)
        ? type.cast(this)
        : lease(source.routedDatabase(), true).physical().unwrap(type);
  }

  @Override
  public boolean isWrapperFor(Class<?> type) throws SQLException {
    return type.isInstance(this) || physical().isWrapperFor(type);
  }
}

package io.dbrouter.internal.jdbc;

import io.dbrouter.internal.record.RecordWatch;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A physical connection that a logical one holds, with the statements in progress on it. */
final class Binding {
  final Database database;
  final Connection connection;

  private final List<Statement> inProgress = new ArrayList<>(2);
  private final boolean poolAutoCommit;
  private boolean poolReadOnly;
  private int poolIsolation = Mode.POOL_ISOLATION;
  private Mode mode;

  /** The constructor's check serves the first statement, which saves a read of the clock. */
  private boolean recordJustChecked = true;

  private int pins;
  private boolean apart;

  /** Takes the connection over, and closes it if it does not take the mode. */
  Binding(Database database, Connection connection, Mode wanted) throws SQLException {
    this.database = database;
    this.connection = connection;
    try {
      this.poolAutoCommit = connection.getAutoCommit();
      this.mode = poolMode();
      checkRecordBeforeUse();
      apply(wanted);
    } catch (SQLException e) {
      try (connection) { // a failure to close is only suppressed
        throw database.named(e);
      }
    } catch (RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  /** Before the transaction begins, so that the read takes no snapshot for it. */
  private void checkRecordBeforeUse() throws SQLException {
    if (database.watch != null && database.watch.isDue()) {
      database.watch.reread(connection);
      end(false); // in a pool with auto-commit off, that read began a transaction
    }
  }

  void checkRecordForStatement() throws SQLException {
    if (!recordJustChecked) {
      checkRecord(false);
    }
    recordJustChecked = false;
  }

  void checkRecordForCommit() throws SQLException {
    checkRecord(true);
  }

  /**
   * Rereads the layout record if its trust has run out. A transaction with a snapshot does so only
   * at its commit: its reads predate any move, and a fresh read would hold a lock.
   */
  private void checkRecord(boolean committing) throws SQLException {
    RecordWatch watch = database.watch;
    if (watch == null || !watch.isDue()) {
      return;
    }
    if (!mode.autoCommit() && !watch.isRecorded()) {
      return; // on PostgreSQL, reading a missing table would abort the caller's transaction
    }
    try {
      if (mode.autoCommit() || isolation() <= Connection.TRANSACTION_READ_COMMITTED) {
        watch.reread(connection);
      } else if (committing) {
        watch.rereadLocking(connection, database.dialect());
      }
    } catch (SQLException e) {
      throw database.named(e);
    }
  }

  /**
   * Says that no statement follows the binding at once, so the first must check the record itself.
   */
  void markIdle() {
    recordJustChecked = false;
  }

  /** Some drivers ask the server each time. */
  int isolation() throws SQLException {
    if (mode.isolation() != Mode.POOL_ISOLATION) {
      return mode.isolation();
    }
    if (poolIsolation == Mode.POOL_ISOLATION) {
      poolIsolation = connection.getTransactionIsolation();
    }
    return poolIsolation;
  }

  private Mode poolMode() {
    return poolAutoCommit ? Mode.INITIAL : new Mode(false, false, Mode.POOL_ISOLATION);
  }

  void apply(Mode wanted) throws SQLException {
    // Drivers take the other two settings only between transactions.
    if (wanted.autoCommit() && !mode.autoCommit()) {
      connection.setAutoCommit(true);
    }
    if (wanted.readOnly() != mode.readOnly()) {
      poolReadOnly = mode.readOnly() ? poolReadOnly : connection.isReadOnly();
      connection.setReadOnly(wanted.readOnly() || poolReadOnly);
    }
    if (wanted.isolation() != mode.isolation()) {
      poolIsolation = mode.isolation() == Mode.POOL_ISOLATION ? isolation() : poolIsolation;
      connection.setTransactionIsolation(
          wanted.isolation() == Mode.POOL_ISOLATION ? poolIsolation : wanted.isolation());
    }
    if (!wanted.autoCommit() && mode.autoCommit()) {
      connection.setAutoCommit(false);
    }
    mode = wanted;
  }

  void started(Statement statement) throws SQLException {
    int last = inProgress.size() - 1;
    // Dropping the closed ones at the end keeps a long transaction's list short, at constant cost.
    for (; last >= 0 && inProgress.get(last).isClosed(); last--) {
      inProgress.remove(last);
    }
    if (last < 0 || !inProgress.get(last).equals(statement)) {
      inProgress.add(statement);
    }
  }

  void finished(Statement statement) {
    int at = inProgress.lastIndexOf(statement);
    if (at >= 0) {
      inProgress.remove(at);
    }
  }

  /** Whether giving the connection back would cut off a cursor or a batch. */
  boolean isBusy() throws SQLException {
    while (!inProgress.isEmpty() && inProgress.get(inProgress.size() - 1).isClosed()) {
      inProgress.remove(inProgress.size() - 1);
    }
    return pins > 0 || !inProgress.isEmpty();
  }

  /** Keeps the connection for a call that spans shards. */
  Binding pin() {
    pins++;
    return this;
  }

  /** Keeps it for such a call alone, which has a transaction of its own on it. */
  Binding setApart() {
    apart = true;
    return pin();
  }

  boolean isApart() {
    return apart;
  }

  void unpin() {
    pins--;
  }

  void end(boolean commit) throws SQLException {
    try {
      if (!mode.autoCommit() && commit) {
        connection.commit();
      } else if (!mode.autoCommit() && !connection.isClosed()) {
        // A lost connection has rolled back, and a failure here would hide the error that names it.
        connection.rollback();
      }
    } catch (SQLException e) {
      throw database.named(e);
    }
  }

  void commitAndRelease() throws SQLException {
    release(true);
  }

  void rollBackAndRelease() throws SQLException {
    release(false);
  }

  /** Gives the connection back as it came. */
  private void release(boolean commit) throws SQLException {
    try (connection) {
      if (!connection.isClosed()) {
        end(commit);
        apply(poolMode());
      }
    } catch (SQLException e) {
      throw database.named(e);
    }
  }
}

package io.dbrouter.cli.db;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.topology.record.Epoch;
import io.dbrouter.internal.topology.record.Fence;
import io.dbrouter.internal.topology.record.RecordTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The tool's side of one database's {@link Fence}: while the gate is closed, no writer is at work.
 * It has a connection of its own, which the server ends if the tool hangs with the gate closed.
 */
public final class Gate implements AutoCloseable {
  /** The least that MySQL can count. */
  static final Duration MOST_IDLE = Duration.ofSeconds(1);

  private final Site site;
  private @Nullable Connection connection;

  public Gate(Site site) {
    this.site = site;
  }

  /** Connects, so that no caller has to wait for that. */
  public void prepare() {
    try {
      if (connection == null || !connection.isValid(0)) {
        close();
        connection = site.connect();
        connection.setAutoCommit(false);
      }
    } catch (SQLException e) {
      throw site.failure(e);
    }
  }

  /**
   * Fails as {@linkplain DatabaseFailure#isBusy busy} if a writer is still at work after the wait.
   */
  public void shut(Duration wait) {
    site.live().closeGate(wait).forEach(this::execute);
  }

  /** Takes effect with {@link #commit}. It fails if the gate has been lost. */
  public void setEpoch(Epoch epoch) {
    execute(
        "UPDATE "
            + RecordTable.NAME
            + " SET revision = "
            + epoch.word()
            + " WHERE id = "
            + Fence.EPOCH_ROW);
  }

  /** Returns whether the statement has given a row. */
  boolean execute(String sql) {
    try (Statement statement = requireNonNull(connection).createStatement()) {
      return statement.execute(sql) && statement.getResultSet().next();
    } catch (SQLException e) {
      throw site.failure(e);
    }
  }

  /** Lets the writers go on under the new epoch. */
  public void commit() {
    try {
      requireNonNull(connection).commit();
    } catch (SQLException e) {
      throw site.failure(e);
    }
  }

  /** Lets the writers go on, unless the server has done so by ending the connection. */
  public void open() {
    try {
      requireNonNull(connection).rollback();
      site.live().afterGate().forEach(this::execute);
    } catch (SQLException | DatabaseFailure lost) {
      close();
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      Site.close(connection);
      connection = null;
    }
  }
}

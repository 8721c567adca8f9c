package io.dbrouter.internal.exec;

import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One shard's query, which runs when its rows are first wanted. */
final class ShardQuery implements AutoCloseable {
  /** Runs the statement. */
  interface Start {
    ResultSet run() throws SQLException;
  }

  final Plan.Part part;
  private final Execution execution;
  private final Start start;
  private final Traffic traffic;
  private @Nullable ResultSet rows;

  ShardQuery(Plan.Part part, Execution execution, Start start, Traffic traffic) {
    this.part = part;
    this.execution = execution;
    this.start = start;
    this.traffic = traffic;
  }

  ResultSet rows() throws SQLException {
    if (rows == null) {
      long started = traffic.now();
      try {
        rows = start.run();
      } catch (SQLException e) {
        throw execution.failed(part, e);
      } finally {
        traffic.ran(part.database(), part.table(), started);
      }
    }
    return rows;
  }

  boolean next() throws SQLException {
    ResultSet open = rows();
    try {
      return open.next();
    } catch (SQLException e) {
      throw Execution.onShard(part, e);
    }
  }

  @Override
  public void close() throws SQLException {
    if (rows != null) {
      rows.getStatement().close();
    }
  }
}

package io.dbrouter.internal.span;

import io.dbrouter.internal.traffic.Traffic;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One shard's query, which runs when its rows are first wanted. */
final class ShardQuery implements AutoCloseable {
  /** Prepares the statement, with its parameters. */
  interface Preparation {
    PreparedStatement prepare() throws SQLException;
  }

  final Part part;

  private final Preparation preparation;
  private final Traffic traffic;
  private @Nullable PreparedStatement statement;
  private @Nullable ResultSet rows;

  ShardQuery(Part part, Preparation preparation, Traffic traffic) {
    this.part = part;
    this.preparation = preparation;
    this.traffic = traffic;
  }

  ResultSet rows() throws SQLException {
    if (rows == null) {
      long start = traffic.now();
      try {
        statement = preparation.prepare();
        rows = statement.executeQuery();
      } catch (SQLException e) {
        throw part.named(e);
      } finally {
        traffic.ran(part.route().database(), part.route().table(), start);
      }
    }
    return rows;
  }

  boolean next() throws SQLException {
    ResultSet open = rows();
    try {
      return open.next();
    } catch (SQLException e) {
      throw part.named(e);
    }
  }

  @Override
  public void close() throws SQLException {
    if (statement != null) {
      statement.close();
    }
  }
}

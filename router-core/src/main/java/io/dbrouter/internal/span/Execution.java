package io.dbrouter.internal.span;

import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.LogicalConnection;
import io.dbrouter.internal.jdbc.SpanLease;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.traffic.Traffic;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The connections and statements of one run of a spanning statement. Closing it gives all back. */
public final class Execution implements AutoCloseable {
  /** Makes a physical statement as MyBatis asked for the logical one. */
  interface Factory {
    PreparedStatement prepare(Connection connection, String sql, boolean scrolls)
        throws SQLException;
  }

  private final SpanLease lease;
  private final Factory factory;
  private final Queue<Statement> statements = new ConcurrentLinkedQueue<>();

  Execution(
      LogicalConnection connection,
      List<Part> parts,
      boolean writes,
      boolean atomic,
      Factory factory)
      throws SQLException {
    this.lease =
        connection.span(
            parts.stream()
                .map(Part::database)
                .distinct()
                .sorted(Comparator.comparingInt(Database::index))
                .toList(),
            writes,
            atomic);
    this.factory = factory;
  }

  Connection connection(Part part) {
    return lease.connection(part.database());
  }

  PreparedStatement prepare(Part part, Fragment physical, boolean scrolls) throws SQLException {
    Traffic.log(part.database().name(), physical.text());
    PreparedStatement statement = factory.prepare(connection(part), physical.text(), scrolls);
    statements.add(statement);
    part.parameters().setOn(statement, physical);
    return statement;
  }

  void commit() throws SQLException {
    lease.commit();
  }

  @Override
  public void close() throws SQLException {
    try (lease) {
      for (Statement statement; (statement = statements.poll()) != null; ) {
        statement.close();
      }
    }
  }
}

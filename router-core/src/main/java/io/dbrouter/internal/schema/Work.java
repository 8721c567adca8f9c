package io.dbrouter.internal.schema;

import io.dbrouter.internal.jdbc.Database;
import java.sql.Connection;
import java.sql.SQLException;

/** Something that start-up does with a connection. */
interface Work<T> {
  T run(Connection connection) throws SQLException;

  /** Runs it outside a transaction. */
  default T on(Database database) throws SQLException {
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(true);
      return run(connection);
    }
  }
}

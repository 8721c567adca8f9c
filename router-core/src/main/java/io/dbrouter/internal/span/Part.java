package io.dbrouter.internal.span;

import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.sql.Fragment;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;

/**
 * What one shard runs of a call.
 *
 * @param analysis of the logical text in {@code sql}
 * @param items which of the statement's items it has
 */
record Part(
    Database database,
    Route route,
    String suffix,
    Fragment sql,
    Analysis analysis,
    Parameters parameters,
    List<Integer> items) {
  Fragment physical() {
    return new Fragment(analysis.template().with(suffix), sql.parameters());
  }

  /** The same error, saying where it happened. */
  SQLException named(SQLException error) {
    String message = "On the shard " + this + ": " + database.named(error).getMessage();
    return error instanceof SQLTimeoutException
        ? new SQLTimeoutException(message, error.getSQLState(), error.getErrorCode(), error)
        : new SQLException(message, error.getSQLState(), error.getErrorCode(), error);
  }

  @Override
  public String toString() {
    return database.name()
        + "."
        + analysis.sharded().get(0).table().physicalName(suffix)
        + ((analysis.sharded().get(0).table().split() || suffix.isEmpty())
            ? ""
            : " (" + suffix + ")");
  }
}

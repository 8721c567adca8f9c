package io.dbrouter.internal.exec;

import io.dbrouter.internal.connection.Proxies;
import java.sql.SQLException;

/** What one execution has produced. It answers the statement's calls about results. */
public interface Outcome extends Proxies.Handler, AutoCloseable {
  /** Gives the connections back, once the caller has read what it wants. */
  void release() throws SQLException;

  @Override
  default void close() throws SQLException {
    release();
  }
}

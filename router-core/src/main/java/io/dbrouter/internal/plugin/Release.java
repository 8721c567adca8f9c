package io.dbrouter.internal.plugin;

import java.sql.SQLException;

/** Lets a call's connections go. */
interface Release extends AutoCloseable {
  @Override
  void close() throws SQLException;
}

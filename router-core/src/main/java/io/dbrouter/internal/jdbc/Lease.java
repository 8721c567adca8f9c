package io.dbrouter.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/** One statement's use of a physical connection. */
public final class Lease {
  private final LogicalConnection logical;
  private final Bindings bindings;
  private final Binding binding;

  Lease(LogicalConnection logical, Bindings bindings, Binding binding) {
    this.logical = logical;
    this.bindings = bindings;
    this.binding = binding;
  }

  public Database database() {
    return binding.database;
  }

  public Connection physical() {
    return binding.connection;
  }

  /**
   * Makes the logical connection create its statements on this lease, through whatever wraps it.
   */
  public void aim() {
    logical.aim(binding);
  }

  public void stopAiming() {
    logical.aim(null);
  }

  /** Keeps the connection until the statement is closed or finished. */
  public void start(Statement statement) throws SQLException {
    binding.started(statement);
  }

  /** Lets the connection go, if no other statement needs it. */
  public void finish(Statement statement) throws SQLException {
    binding.finished(statement);
    bindings.returnIdleLoans();
  }
}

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

  /** Makes the logical connection create its statements on this lease's physical one. */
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

  /** Ends the statement's hold. An idle loan goes back to its pool; the home stays. */
  public void finish(Statement statement) throws SQLException {
    binding.finished(statement);
    bindings.returnIdleLoans();
  }
}

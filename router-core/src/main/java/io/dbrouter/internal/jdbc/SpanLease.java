package io.dbrouter.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.dbrouter.RoutingException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call's use of several databases, with one connection to each. They are taken in a fixed
 * order, so that two such calls cannot wait for each other.
 */
public final class SpanLease implements AutoCloseable {
  private final Bindings bindings;
  private final boolean inTransaction;
  private final Map<Database, Binding> held = new LinkedHashMap<>();
  private @Nullable Savepoint undo;

  private SpanLease(Bindings bindings) {
    this.bindings = bindings;
    this.inTransaction = !bindings.mode().autoCommit();
  }

  /**
   * {@code atomic} asks for a local transaction in each database where the caller has none, and for
   * a savepoint in the caller's.
   */
  static SpanLease open(Bindings bindings, List<Database> databases, boolean writes, boolean atomic)
      throws SQLException {
    SpanLease lease = new SpanLease(bindings);
    try {
      for (Database database : databases) {
        lease.held.put(
            database,
            lease.inTransaction
                ? bindings.bind(database, writes).pin()
                : bindings.bindApart(database, atomic));
      }
      if (lease.inTransaction && writes && atomic) {
        lease.undo =
            bindings.savepoint(null); // one statement fails whole, even if the caller goes on
      }
      return lease;
    } catch (SQLException | RuntimeException e) {
      try (lease) {
        throw e;
      }
    }
  }

  public Connection connection(Database database) {
    return requireNonNull(held.get(database)).connection;
  }

  /** Makes a write that has succeeded everywhere last. Inside a transaction, that is left to it. */
  public void commit() throws SQLException {
    if (inTransaction) {
      Savepoint mark = undo;
      undo = null;
      if (mark != null) {
        bindings.release(mark);
      }
      return;
    }
    for (Binding binding : held.values()) {
      binding.checkRecordForCommit();
    }
    List<Database> written = new ArrayList<>();
    for (Binding binding : held.values()) {
      try {
        binding.end(true);
      } catch (SQLException e) {
        throw new RoutingException(
            "The commit failed on "
                + binding.database
                + ", which may or may not have its part. Written: "
                + written
                + ". Not written: "
                + held.keySet().stream().skip(written.size() + 1).toList()
                + ". Do not repeat the whole call: make up for it only where it is missing, as with ShardRouter.forEachShard.",
            e);
      }
      written.add(binding.database);
    }
  }

  /** Undoes what is not committed, and gives the connections back. */
  @Override
  public void close() throws SQLException {
    List<Binding> all = List.copyOf(held.values());
    held.clear();
    Savepoint mark = undo;
    undo = null;
    if (!inTransaction) {
      bindings.releaseApart(all);
      return;
    }
    all.forEach(Binding::unpin);
    if (mark != null) {
      bindings.rollback(mark);
    }
    bindings.returnIdleLoans();
  }
}

package io.dbrouter.internal.connection;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.topology.record.Epoch;
import io.dbrouter.internal.topology.record.Fence;
import io.dbrouter.internal.topology.record.RecordWatch;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks a session's databases which {@link Epoch} is in force. No answer is in doubt. */
record Epochs(Session session) {
  /**
   * As the connection sees it. With {@code enters}, its transaction takes the fence. Null if the
   * move has ended.
   */
  @Nullable Epoch on(Binding binding, Database database, boolean enters) throws SQLException {
    Epoch held = binding.heldEpoch();
    if (held != null) {
      return held;
    }
    try {
      Epoch found =
          enters
              ? Fence.enter(binding.connection(), database.dialect())
              : Fence.read(binding.connection());
      if (found == null) { // the move is over, or this snapshot is older than the move
        return afresh(database) == null ? null : Epoch.FIRST;
      }
      Epoch epoch = found.isInDoubt() ? decided(found, enters) : found;
      if (enters) {
        binding.holdEpoch(epoch, !epoch.equals(found));
      }
      return epoch;
    } catch (SQLException e) {
      throw database.named(e);
    }
  }

  /** Reads the record again too. Null unless that has raised the fence. */
  @Nullable Epoch afresh(Database database) throws SQLException {
    RecordWatch watch = requireNonNull(database.watch);
    Epoch found =
        Inquiries.outside(
                session,
                database,
                connection -> Optional.ofNullable(watch.rereadWithEpoch(connection)))
            .orElse(null);
    return found != null && found.isInDoubt() ? decided(found, false) : found;
  }

  /** The first database decides. A writer waits there for a tool that is about to. */
  private Epoch decided(Epoch doubt, boolean waits) throws SQLException {
    Database first = session.firstDatabase();
    return Inquiries.outside(
        session,
        first,
        connection -> {
          Epoch epoch = waits ? Fence.await(connection, first.dialect()) : Fence.read(connection);
          if (epoch == null) {
            throw new SQLTransactionRollbackException(
                "The live move has ended since epoch " + doubt.word() + ".", "40001");
          }
          return epoch;
        });
  }
}

package io.dbrouter.internal.topology.record;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.topology.record.Standing.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps a running application from using one database after its record has changed. */
public final class RecordWatch {
  private final String name;
  private final int number;
  private final RecordedLayout expected;
  private volatile @Nullable RecordedLayout earlier;
  private volatile Reading reading = new Reading(Standing.SETTLED, null, System.nanoTime());
  private volatile boolean recorded;

  private record Reading(
      Standing standing, RecordTable.@Nullable Stored stored, long trustedUntil) {}

  public RecordWatch(String name, int number, RecordedLayout expected) {
    this.name = name;
    this.number = number;
    this.expected = expected;
  }

  public boolean isDue() {
    return System.nanoTime() - reading.trustedUntil() >= 0;
  }

  /** As it was last read. */
  public Standing standing() {
    return reading.standing();
  }

  /** As it was last read. */
  public RecordTable.@Nullable Stored stored() {
    return reading.stored();
  }

  /** Which database it must be, counted from 1. */
  public int number() {
    return number;
  }

  /** For an application that has started during a live move to its own layout. */
  public void accept(RecordedLayout start) {
    earlier = start;
  }

  /** Makes the next statement read the record again. */
  public void distrust() {
    reading = new Reading(standing(), stored(), System.nanoTime());
  }

  /** Reads the record, and returns the database's epoch if the record has raised the fence. */
  public @Nullable Epoch rereadWithEpoch(Connection connection) throws SQLException {
    reread(connection);
    if (!standing().state().isFenced()) {
      return null;
    }
    Epoch epoch = Fence.read(connection);
    if (epoch == null) { // the move has only just begun or ended
      reread(connection);
    }
    return epoch == null && standing().state().isFenced() ? Epoch.FIRST : epoch;
  }

  /** Whether the database has been seen with a record, so that reading it will not fail. */
  public boolean isRecorded() {
    return recorded;
  }

  /** For a connection that sees the latest commits. */
  public void reread(Connection connection) throws SQLException {
    reread(connection, "");
  }

  /** Checks the record as a transaction's snapshot has it, which says nothing of the present. */
  public void checkSnapshot(Connection connection) throws SQLException {
    check(RecordTable.read(connection, name));
  }

  /** For a transaction with a snapshot, which would show an old record to a plain read. */
  public void rereadLocking(Connection connection, Dialect dialect) throws SQLException {
    reread(connection, dialect.server().lockingRead());
  }

  private void reread(Connection connection, String lockClause) throws SQLException {
    long asked = System.nanoTime(); // before the read, so that a slow answer shortens the trust
    RecordTable.Stored stored = RecordTable.read(connection, name, lockClause);
    reading =
        new Reading(
            check(stored),
            stored,
            asked
                + (stored == null ? LayoutRecord.USUAL_TRUST : stored.record().trust()).toNanos());
  }

  private Standing check(RecordTable.@Nullable Stored stored) {
    RecordedLayout start = earlier;
    if (stored == null && start != null && number > start.databaseCount()) { // the move was aborted
      return new Standing(LayoutRecord.State.RETIRED, Side.EARLIER, Side.NEITHER);
    } else if (stored == null && (recorded || start != null)) {
      throw refusal(
          "The layout record of "
              + name
              + " is gone. Check that it is still the same database, and restart.");
    } else if (stored == null) {
      return Standing.SETTLED;
    }
    LayoutRecord record = stored.record();
    Side before = side(record.layout());
    Optional<Misconfiguration> objection =
        record.state().isLive() && before != Side.NEITHER
            ? record.misplacement(name, number)
            : record.objection(
                name, number, before == Side.EARLIER ? requireNonNull(start) : expected);
    if (objection.isPresent()) {
      throw refusal(String.valueOf(objection.get().getMessage()));
    }
    recorded = true;
    return new Standing(
        record.state(),
        before,
        record.move() != null && side(record.move().target()) == Side.OWN
            ? Side.OWN
            : Side.NEITHER);
  }

  private Side side(RecordedLayout layout) {
    RecordedLayout start = earlier;
    return layout.agreesWith(expected)
        ? Side.OWN
        : start != null && layout.agreesWith(start) ? Side.EARLIER : Side.NEITHER;
  }

  private static Refusal refusal(String message) {
    return new Refusal(Refusal.Reason.LAYOUT_CHANGED, message);
  }
}

package io.dbrouter.internal.record;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Keeps a running application from using one database after its record has changed. */
public final class RecordWatch {
  private final String name;
  private final int number;
  private final RecordedLayout expected;
  private volatile long trustedUntil = System.nanoTime();
  private volatile boolean recorded;

  public RecordWatch(String name, int number, RecordedLayout expected) {
    this.name = name;
    this.number = number;
    this.expected = expected;
  }

  public boolean isDue() {
    return System.nanoTime() - trustedUntil >= 0;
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
    reread(
        connection,
        switch (dialect) {
          case MYSQL -> " LOCK IN SHARE MODE";
          case POSTGRESQL -> " FOR SHARE";
          case H2 -> " FOR UPDATE";
        });
  }

  private void reread(Connection connection, String lockClause) throws SQLException {
    long asked = System.nanoTime(); // before the read, so that a slow answer shortens the trust
    RecordTable.Stored stored = RecordTable.read(connection, name, lockClause);
    check(stored);
    trustedUntil =
        asked + (stored == null ? LayoutRecord.USUAL_TRUST : stored.record().trust()).toNanos();
  }

  private void check(RecordTable.@Nullable Stored stored) {
    if (stored == null && recorded) {
      throw refusal(
          "The layout record of "
              + name
              + " is gone. Check that it is still the same database, and restart.");
    }
    if (stored != null) {
      stored
          .record()
          .objection(name, number, expected)
          .ifPresent(
              objection -> {
                throw refusal(String.valueOf(objection.getMessage()));
              });
      recorded = true;
    }
  }

  private static Refusal refusal(String message) {
    return new Refusal(Refusal.Reason.LAYOUT_CHANGED, message);
  }
}

package io.dbrouter.internal.topology.record;

import io.dbrouter.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lock that keeps a live move from switching under a writer, and the {@link Epoch} behind it.
 * Both need only the record's table, on which applications have their rights already.
 *
 * <p>A writer holds the lock shared until its transaction ends, and states the epoch that it has
 * routed by. The tool's triggers refuse any other.
 */
public final class Fence {
  /** The row that stands for the lock on MySQL. */
  public static final int LOCK_ROW = 2;

  public static final int EPOCH_ROW = 3;
  public static final String POSTGRESQL_LOCK =
      "hashtext('db_router_fence'), hashtext(current_schema())";
  public static final String POSTGRESQL_STATED = "db_router.epoch";
  public static final String MYSQL_STATED = "@db_router_epoch";

  /** Starts the message with which a trigger refuses a writer. */
  public static final String REFUSAL = "db-router is moving these rows";

  private static final String EPOCH = " FROM " + RecordTable.NAME + " WHERE id = " + EPOCH_ROW;

  /** Follows a select list. It locks the lock's row, and then the epoch's as {@code e}. */
  public static final String MYSQL_LOCKED_EPOCH =
      " FROM %1$s l STRAIGHT_JOIN %1$s e WHERE l.id = %2$s AND e.id = %3$s LOCK IN SHARE MODE"
          .formatted(RecordTable.NAME, LOCK_ROW, EPOCH_ROW);

  /** Follows a select list, once the lock is held. It fails in a snapshot that has an old epoch. */
  public static final String POSTGRESQL_FRESH_EPOCH =
      EPOCH
          + " AND (current_setting('transaction_isolation') = 'read committed' OR EXISTS (SELECT"
          + EPOCH
          + " FOR SHARE))";

  private static final String READ =
      "SELECT SUM(revision) FROM %s WHERE id = %s OR id = %s HAVING COUNT(*) > 0"
          .formatted(RecordTable.NAME, LOCK_ROW, EPOCH_ROW);

  private Fence() {}

  /**
   * As the connection's snapshot has it. Null between moves. Where every read locks, as under
   * MySQL's SERIALIZABLE, it must take the lock's row first; that row's revision is 0.
   */
  public static @Nullable Epoch read(Connection connection) throws SQLException {
    return ask(connection, READ);
  }

  /** Takes the lock shared for the connection's transaction, and states the epoch that it finds. */
  public static @Nullable Epoch enter(Connection connection, Dialect dialect) throws SQLException {
    return ask(
        connection,
        dialect == Dialect.MYSQL
            ? "SELECT " + MYSQL_STATED + " := e.revision" + MYSQL_LOCKED_EPOCH
            : "SELECT pg_advisory_xact_lock_shared("
                + POSTGRESQL_LOCK
                + "); SELECT set_config('"
                + POSTGRESQL_STATED
                + "', revision::text, true)"
                + POSTGRESQL_FRESH_EPOCH);
  }

  /** Outside a transaction: the epoch once a switch that holds the lock has ended. */
  public static @Nullable Epoch await(Connection connection, Dialect dialect) throws SQLException {
    if (dialect == Dialect.MYSQL) {
      return ask(connection, "SELECT e.revision" + MYSQL_LOCKED_EPOCH);
    }
    // In two transactions, since one snapshot would show the epoch from before the wait.
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT pg_advisory_xact_lock_shared(" + POSTGRESQL_LOCK + ")");
    }
    return read(connection);
  }

  /** States another epoch than the one that {@link #enter} has found. */
  public static void state(Connection connection, Dialect dialect, Epoch epoch)
      throws SQLException {
    ask(
        connection,
        (dialect == Dialect.MYSQL ? "SET " + MYSQL_STATED : "SET LOCAL " + POSTGRESQL_STATED)
            + " = "
            + epoch.word());
  }

  /** Before the transaction ends. On MySQL, what it has stated would stay with the connection. */
  public static void leave(Connection connection, Dialect dialect) throws SQLException {
    if (dialect == Dialect.MYSQL) {
      ask(connection, "SET " + MYSQL_STATED + " = NULL");
    }
  }

  public static boolean isRefusal(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(
            each ->
                each instanceof SQLException error
                    && "40001".equals(error.getSQLState())
                    && String.valueOf(error.getMessage()).contains(REFUSAL));
  }

  private static @Nullable Epoch ask(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(sql) || (sql.contains(";") && !statement.getMoreResults())) {
        return null;
      }
      ResultSet row = statement.getResultSet();
      return row.next() ? new Epoch(row.getLong(1)) : null;
    }
  }
}

package io.dbrouter.cli.db;

import java.sql.SQLException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A database's error, with the database's name. It has no cause, which might quote a password. */
public final class DatabaseFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private static final Set<Integer> MYSQL_BUSY = Set.of(1205, 1213, 1317, 3024);
  private static final Set<String> POSTGRESQL_BUSY = Set.of("55P03", "40P01");
  private static final int MYSQL_DUPLICATE = 1062;
  private static final Set<String> POSTGRESQL_DUPLICATE = Set.of("23505", "23P01");

  private final boolean busy;
  private final boolean duplicate;

  DatabaseFailure(String message, SQLException error) {
    super(message);
    this.busy = isBusy(error);
    this.duplicate =
        error.getErrorCode() == MYSQL_DUPLICATE
            || POSTGRESQL_DUPLICATE.contains(String.valueOf(error.getSQLState()));
  }

  private DatabaseFailure(String message, DatabaseFailure same) {
    super(message);
    this.busy = same.busy;
    this.duplicate = same.duplicate;
  }

  public DatabaseFailure withRemedy(String remedy) {
    return new DatabaseFailure(getMessage() + System.lineSeparator() + remedy, this);
  }

  /** Whether a statement has given up its wait for a lock, and may succeed later. */
  public static boolean isBusy(@Nullable Throwable failure) {
    return failure instanceof DatabaseFailure own
        ? own.busy
        : failure instanceof SQLException error
            ? MYSQL_BUSY.contains(error.getErrorCode())
                || POSTGRESQL_BUSY.contains(String.valueOf(error.getSQLState()))
            : failure != null && isBusy(failure.getCause());
  }

  /** Whether a row has met another with the same unique value. */
  public boolean isDuplicate() {
    return duplicate;
  }
}

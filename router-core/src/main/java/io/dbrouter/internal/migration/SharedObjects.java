package io.dbrouter.internal.migration;

import io.dbrouter.internal.sql.Dialect;
import java.sql.SQLException;
import java.util.Set;

/** What a server's errors and rules say of statements that run in every database. */
final class SharedObjects {
  private static final Set<String> POSTGRESQL_MISSING = Set.of("42P01", "42704", "42883", "3F000");
  private static final Set<Integer> MYSQL_MISSING = Set.of(1146, 1305);
  private static final Set<Integer> H2_MISSING =
      Set.of(42102, 42103, 42104, 90036, 90077, 90079, 90120);

  private SharedObjects() {}

  /**
   * Whether the object is missing here. Or several databases are schemas of one, which has it
   * already.
   */
  static boolean isElsewhere(SQLException error, String sql, Dialect dialect) {
    boolean isGlobal = sql.matches("(?is).*\\bCREATE\\s+(SCHEMA|EXTENSION)\\b.*");
    return switch (dialect) {
      case POSTGRESQL ->
          (isGlobal ? Set.of("42P06", "42710") : POSTGRESQL_MISSING)
              .contains(String.valueOf(error.getSQLState()));
      case MYSQL -> MYSQL_MISSING.contains(error.getErrorCode());
      case H2 ->
          isGlobal ? error.getErrorCode() == 90078 : H2_MISSING.contains(error.getErrorCode());
    };
  }

  /** For a statement of a migration that has no transaction, on PostgreSQL. */
  static boolean needsAutoCommit(String sql) {
    return sql.matches(
        "(?is).*\\b(CONCURRENTLY|VACUUM|REINDEX|DISCARD|DATABASE|TABLESPACE|SUBSCRIPTION|SYSTEM|CALL|DO)\\b.*");
  }
}

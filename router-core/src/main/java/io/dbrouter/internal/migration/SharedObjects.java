package io.dbrouter.internal.migration;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.dialect.Fault;
import java.sql.SQLException;

/** What a server's errors and rules say of statements that run in every database. */
final class SharedObjects {

  private SharedObjects() {}

  /**
   * Whether the object is missing here. Or several databases are schemas of one, which has it
   * already.
   */
  static boolean isElsewhere(SQLException error, String sql, Dialect dialect) {
    boolean isGlobal = sql.matches("(?is).*\\bCREATE\\s+(SCHEMA|EXTENSION)\\b.*");
    return dialect.server().means(error, isGlobal ? Fault.DUPLICATE_SCHEMA : Fault.MISSING_OBJECT);
  }

  /** For a statement of a migration that has no transaction, on PostgreSQL. */
  static boolean needsAutoCommit(String sql) {
    return sql.matches(
        "(?is).*\\b(CONCURRENTLY|VACUUM|REINDEX|DISCARD|DATABASE|TABLESPACE|SUBSCRIPTION|SYSTEM|CALL|DO)\\b.*");
  }
}

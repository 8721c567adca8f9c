package io.dbrouter.internal.schema;

import io.dbrouter.internal.connection.Database;
import io.dbrouter.internal.connection.Databases;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates what a script describes and a database lacks. Several instances may do so at once. */
public final class SchemaCreator {
  private static final Logger log = LoggerFactory.getLogger(SchemaCreator.class);

  private static final Set<Integer> MYSQL_DUPLICATES =
      Set.of(1007, 1050, 1060, 1061, 1068, 1304, 1359, 1826, 3822);
  private static final Set<Integer> H2_DUPLICATES =
      Set.of(42101, 42111, 42121, 90017, 90035, 90045, 90078, 90119);
  private static final Set<String> POSTGRESQL_DUPLICATES =
      Set.of("42P06", "42P07", "42P16", "42701", "42710", "42723");
  private static final int ATTEMPTS = 3;

  private SchemaCreator() {}

  public static void create(Script script, Databases databases) throws SQLException {
    script.checkRepeatable();
    for (Database database : databases.distinct()) {
      try (Connection connection = database.connect()) {
        connection.setAutoCommit(true);
        ExistingObjects existing = new ExistingObjects(connection, script.dialect());
        for (Script.Step step :
            script.steps(
                database.index(), database.name().equals(databases.defaultDatabase().name()))) {
          if (!existing.has(step)) {
            apply(script, step, database.name(), connection);
          }
        }
      }
    }
    log.info(
        "All that {} describes exists in {}.",
        script.source(),
        databases.distinct().stream().map(Database::name).toList());
  }

  /** Runs one step, and returns false if what it creates was there already. */
  public static boolean apply(
      Script script, Script.Step step, String database, Connection connection) {
    boolean createsTable = step.origin().kind() == DdlStatement.Kind.CREATES_TABLE;
    for (int attempt = 1; ; attempt++) {
      try {
        Jdbc.attempt(connection, step.sql());
        return true;
      } catch (SQLException e) {
        // A new table can also fail on a name that another table has taken.
        boolean duplicate =
            isDuplicate(e, script.dialect())
                || (!createsTable && isMariaDbsDuplicateForeignKey(e))
                || ("42809".equals(e.getSQLState()) && step.sql().contains(" ATTACH PARTITION "));
        if ((createsTable && step.table() != null) ? exists(connection, step.table()) : duplicate) {
          return false;
        }
        // Another instance may be creating the same thing, and then the next try finds it.
        if (attempt == ATTEMPTS) {
          throw new Misconfiguration(
              "In "
                  + script.source()
                  + ", "
                  + step.origin().place()
                  + " failed on "
                  + database
                  + ": "
                  + e.getMessage(),
              "Correct the script. What it has created so far stays, and is skipped next time.",
              e);
        }
      }
    }
  }

  private static boolean isDuplicate(SQLException error, Dialect dialect) {
    return switch (dialect) {
      case MYSQL -> MYSQL_DUPLICATES.contains(error.getErrorCode());
      case H2 -> H2_DUPLICATES.contains(error.getErrorCode());
      case POSTGRESQL -> POSTGRESQL_DUPLICATES.contains(String.valueOf(error.getSQLState()));
    };
  }

  /** It has no code of its own. */
  private static boolean isMariaDbsDuplicateForeignKey(SQLException error) {
    return error.getErrorCode() == 1005 && String.valueOf(error.getMessage()).contains(": 121 ");
  }

  private static boolean exists(Connection connection, String table) {
    try {
      Jdbc.attempt(connection, "SELECT 1 FROM " + table + " WHERE 1 = 0");
      return true;
    } catch (SQLException missing) {
      return false;
    }
  }
}

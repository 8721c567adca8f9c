package io.dbrouter.internal.dialect.shape;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.sql.Jdbc;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * MySQL prints a table's whole definition. CREATE TABLE ... LIKE would leave the foreign keys out.
 */
final class MySqlDefinitions implements Definitions {
  private static final int LOCK_SECONDS = 30;

  @Override
  public void copy(Connection model, Connection target, Renaming names) throws SQLException {
    String table =
        Jdbc.rows(model, "SHOW CREATE TABLE " + quote(names.model()))
            .get(0)
            .get(1)
            .replaceFirst("(?m)^(\\) ENGINE=\\w+) AUTO_INCREMENT=\\d+", "$1");
    List<String> triggers =
        Jdbc.column(
            model,
            """
            SELECT CONCAT('CREATE TRIGGER `', REPLACE(trigger_name, '`', '``'), '` ', action_timing, ' ', event_manipulation,
              ' ON `', REPLACE(event_object_table, '`', '``'), '` FOR EACH ROW ', action_statement)
            FROM information_schema.triggers
            WHERE event_object_schema = DATABASE() AND event_object_table = ? AND LEFT(trigger_name, 10) <> 'db_router_'
            ORDER BY action_order
            """,
            names.model());
    if (triggers.isEmpty()) {
      Jdbc.execute(target, renamed(table, names, names.table()));
      return;
    }
    // The draft's name is fixed, since one that a crash has left holds the triggers' names.
    String draft = "db_router_draft_" + Integer.toHexString(names.table().hashCode());
    if (!Jdbc.column(target, "SELECT GET_LOCK(?, " + LOCK_SECONDS + ")", draft).contains("1")) {
      throw new SQLException("Another session is still creating " + names.table() + ".");
    }
    try {
      Jdbc.execute(target, "DROP TABLE IF EXISTS " + draft);
      for (String sql : Stream.concat(Stream.of(table), triggers.stream()).toList()) {
        Jdbc.execute(target, renamed(sql, names, draft));
      }
      Jdbc.execute(target, "RENAME TABLE " + draft + " TO " + quote(names.table()));
    } finally {
      Jdbc.execute(target, "DROP TABLE IF EXISTS " + draft);
      Jdbc.column(target, "SELECT RELEASE_LOCK(?)", draft);
    }
  }

  /** The names of indexes stay: MySQL keeps them per table, and index hints rely on them. */
  private static String renamed(String ddl, Renaming names, String as) {
    return names.apply(ddl, "", as, Set.of("CONSTRAINT", "TRIGGER"), names::owned);
  }

  private static String quote(String name) {
    return Dialect.MYSQL.quote(name);
  }

  @Override
  public List<String> sharedObjects(Connection connection) throws SQLException {
    List<String> statements = new ArrayList<>();
    for (List<String> routine :
        Jdbc.rows(
            connection,
            "SELECT routine_type, routine_name FROM information_schema.routines WHERE routine_schema = DATABASE() ORDER BY created")) {
      String ddl =
          Jdbc.rows(connection, "SHOW CREATE " + routine.get(0) + " " + quote(routine.get(1)))
              .get(0)
              .get(2);
      statements.add(ddl.replaceFirst("DEFINER=\\S+ ", ""));
    }
    return statements;
  }

  @Override
  public String ownedNames() {
    return """
        SELECT constraint_name, table_name FROM information_schema.table_constraints
        WHERE table_schema = DATABASE() AND constraint_type IN ('FOREIGN KEY', 'CHECK')
        UNION ALL
        SELECT trigger_name, event_object_table FROM information_schema.triggers WHERE trigger_schema = DATABASE()
        """;
  }

  @Override
  public String parts() {
    return ownedNames()
        + "UNION ALL SELECT index_name, table_name FROM information_schema.statistics WHERE table_schema = DATABASE()";
  }

  @Override
  public String routines() {
    return "SELECT routine_name, routine_definition FROM information_schema.routines WHERE routine_schema = DATABASE()";
  }
}

package io.dbrouter.internal.guard;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.Database;
import io.dbrouter.internal.jdbc.KeyColumn;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.KeyUse;
import io.dbrouter.internal.sql.KeyUse.Role;
import io.dbrouter.internal.sql.TableUse;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses a statement that stores or searches a key of another shard than its route's. */
public final class KeyGuard {
  private static final Logger log = LoggerFactory.getLogger(KeyGuard.class);

  private final ShardMap map;
  private final boolean keyCaseChosen;
  private final Map<String, KeyColumn> columns = new ConcurrentHashMap<>();

  /** {@code keyCaseChosen} says that the user has set key-case, and so needs no warning. */
  public KeyGuard(ShardMap map, boolean keyCaseChosen) {
    this.map = map;
    this.keyCaseChosen = keyCaseChosen;
  }

  /** The values of a statement, as its driver gets them. */
  public interface Values {
    @Nullable Object of(KeyUse use);
  }

  public void check(
      String statement,
      Analysis analysis,
      Route route,
      Values values,
      Database database,
      Connection connection)
      throws SQLException {
    for (int i = 0; i < analysis.sharded().size(); i++) {
      TableUse use = analysis.sharded().get(i);
      checkSchema(statement, use, database, connection);
      // DDL may name a table that does not exist yet, and so cannot be inspected.
      if (use.table().column() != null && (!analysis.changesSchema() || usesKey(analysis, use))) {
        KeyColumn column = column(use, route, connection);
        if (route.key() != null) {
          checkSpelling(statement, use.table(), column, route.key());
        }
      }
    }
    for (int i = 0; i < analysis.keys().size(); i++) {
      KeyUse use = analysis.keys().get(i);
      KeyColumn column = requireNonNull(columns.get(use.table().name()));
      // A shard that was named outright may be searched for any key.
      boolean exempt = use.role() == Role.SEARCHED && route.key() == null;
      if (!exempt && (use.position() < 0 || use.position() == column.position())) {
        checkValue(statement, use, column, values.of(use), route);
      }
    }
  }

  private static boolean usesKey(Analysis analysis, TableUse use) {
    return analysis.keys().stream().anyMatch(key -> key.table().equals(use.table()));
  }

  /** In MySQL a prefix names a database, which may be another shard on the same server. */
  private static void checkSchema(
      String statement, TableUse use, Database database, Connection connection)
      throws SQLException {
    if (use.schema() != null
        && database.dialect() == Dialect.MYSQL
        && !use.schema().equalsIgnoreCase(connection.getCatalog())) {
      throw wrongShard(
          statement
              + " names "
              + use.schema()
              + "."
              + use.table().name()
              + ", which is not the route's database "
              + database
              + ". Leave the prefix out.");
    }
  }

  private KeyColumn column(TableUse use, Route route, Connection connection) throws SQLException {
    Table table = use.table();
    KeyColumn column = columns.get(table.name());
    if (column == null) {
      String physical = use.spelled(map.names().suffixes().get(Math.max(route.table(), 0)));
      column = KeyColumn.inspect(connection, physical, table);
      if (columns.putIfAbsent(table.name(), column) == null
          && column.ignoresCase()
          && !keyCaseChosen) {
        log.warn(
            "{}.{} ignores letter case, but the hash does not: 'alice' and 'Alice' are one key to the"
                + " database and go to different shards. Before rows are stored, set db-router.key-case:"
                + " lower. If keys always come in one case, set it to exact.",
            table.name(),
            table.column());
      }
    }
    return column;
  }

  private void checkValue(
      String statement, KeyUse use, KeyColumn column, @Nullable Object value, Route route) {
    Table table = use.table();
    if (value == null || "".equals(value)) {
      if (use.role() != Role.SEARCHED && !(use.role() == Role.OMITTED && column.generated())) {
        throw new Refusal(
            Refusal.Reason.BAD_KEY,
            statement
                + " would store a row with no key in "
                + describe(table)
                + ". Give the column the route's key.");
      }
      return;
    }
    if (value instanceof Long number && spells(route.key(), number)) {
      return;
    }
    String key = KeyColumn.text(value); // null for what cannot be hashed, such as bytes
    if (key == null || key.equals(route.key())) {
      return;
    }
    checkSpelling(statement, table, column, key);
    int slot = map.placement().slot(key);
    if (!map.holds(table, route.database(), route.table(), slot)) {
      throw wrongShard(
          statement
              + " is routed to "
              + place(table, route.database(), route.table())
              + ", but "
              + mistake(use)
              + " that belongs in "
              + place(table, map.layout().database(slot), map.layout().table(slot))
              + ". "
              + remedy(use.role()));
    }
  }

  /** Whether the key is this number in decimal. The usual case should not need a second text. */
  private static boolean spells(@Nullable String key, long number) {
    if (key == null || number <= 0) {
      return false;
    }
    long rest = number;
    int at = key.length();
    while (rest > 0 && at > 0 && key.charAt(at - 1) == '0' + rest % 10) {
      rest /= 10;
      at--;
    }
    return rest == 0 && at == 0;
  }

  private void checkSpelling(String statement, Table table, KeyColumn column, String key) {
    if (!column.keepsSpelling(key, map.placement().keyCase())) {
      throw new Refusal(
          Refusal.Reason.BAD_KEY,
          statement
              + " has a key that the "
              + column.kind().name().toLowerCase(Locale.ROOT)
              + " column "
              + describe(table)
              + " would not store as it is written (as \"007\" becomes 7), so the hash and the database"
              + " would disagree on it. Convert the key to the column's type first.");
    }
  }

  private static String mistake(KeyUse use) {
    String source = use.parameter() < 0 ? "" : " (parameter " + (use.parameter() + 1) + ")";
    return switch (use.role()) {
          case INSERTED, OMITTED -> "inserts into " + describe(use.table());
          case ASSIGNED -> "sets " + describe(use.table()) + " to";
          case SEARCHED -> "searches " + describe(use.table()) + " for";
        }
        + " a key"
        + source;
  }

  private static String remedy(Role role) {
    return role == Role.ASSIGNED
        ? "To move a row, insert it under its new key's route and delete it under the old one's."
        : "Route each key by itself, with @DBRouter on the mapper method or ShardRouter.run(key, ...).";
  }

  private String place(Table table, int database, int index) {
    return map.names().databases().get(database)
        + "."
        + table.physicalName(map.names().suffixes().get(Math.max(index, 0)));
  }

  private static String describe(Table table) {
    return table.name() + "." + table.column();
  }

  private static Refusal wrongShard(String message) {
    return new Refusal(Refusal.Reason.WRONG_SHARD, message);
  }
}

package io.dbrouter.internal.schema;

import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A table with rows that has a sharded table's logical name, but is no part of the layout. It is
 * what an application had before it was sharded, and no statement reaches it any more.
 *
 * @param inShard false for a default database that is no shard
 */
public record PlainTable(Table table, String database, boolean inShard) {
  /** Those of one database, among the listed tables. */
  public static List<PlainTable> find(
      ShardMap map, Connection connection, String database, boolean isShard) throws SQLException {
    TableNames existing = new TableNames(connection);
    List<PlainTable> found = new ArrayList<>();
    for (Table table : map.tables().listed()) {
      boolean outsideLayout = table.split() || (table.column() != null && !isShard);
      if (outsideLayout && existing.hasRows(table.name())) {
        found.add(new PlainTable(table, database, isShard));
      }
    }
    return found;
  }

  public String problem() {
    return problem(database, table.name());
  }

  static String problem(String database, String table) {
    return "The plain table "
        + database
        + "."
        + table
        + " holds rows that the application cannot see, since db-router.tables."
        + table
        + " sends its statements to the shards' tables.";
  }

  public String remedy() {
    return (inShard
            ? "Move the rows with"
            : database
                + " is no shard, so first copy the table into the first shard database, and rename the original. Then move the rows with")
        + " 'db-router reshard run --from OLD.yml --to NEW.yml', where OLD.yml lists the table as { column: "
        + table.column()
        + ", split: false }, with the counts that the rows are stored in now (db-count: 1 and tb-count: 1 for one plain database)."
        + " See \"From one plain table to shards\" in docs/growing.md. If the rows are no longer needed, rename the table.";
  }
}

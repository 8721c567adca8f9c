package io.dbrouter.cli.db;

import io.dbrouter.internal.topology.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds what MySQL computes in the time zone of a row's writer, and then stores. That zone is not
 * kept, so a copy would get another value, and a delete would miss the index entry.
 */
final class MySqlZones {
  private static final String REASON = ", whose value depends on the time zone";
  private static final Pattern ZONED_FUNCTION =
      Pattern.compile("\\b(from_unixtime|unix_timestamp)\\(");
  private static final Pattern IN_STATED_ZONE = Pattern.compile("`[^`]+` at time zone ");

  private record Definition(
      String table, String column, boolean timestamp, boolean stored, String expression) {}

  private record IndexPart(String table, String index, String expression) {}

  /** By table, the quoted columns that read differently in another zone. */
  private final Map<String, Set<String>> zoned = new HashMap<>();

  private MySqlZones() {}

  /** Each is a table and a description. */
  static List<Map.Entry<String, String>> hazards(Site site) {
    return new MySqlZones().find(site);
  }

  private List<Map.Entry<String, String>> find(Site site) {
    List<Map.Entry<String, String>> hazards = new ArrayList<>();
    Map<String, Set<String>> unsteady = new HashMap<>();
    for (Definition each : definitions(site)) {
      boolean computed = !each.expression().isEmpty();
      String sql = Tables.fold(site.flavor().quote(each.column()));
      if (each.timestamp() || dependsOnZone(each.table(), each.expression())) {
        zoned.computeIfAbsent(each.table(), unused -> new HashSet<>()).add(sql);
        if (computed && each.stored()) {
          hazards.add(Map.entry(each.table(), "the stored column " + each.column() + REASON));
        } else if (computed) {
          unsteady.computeIfAbsent(each.table(), unused -> new HashSet<>()).add(sql);
        }
      }
    }
    for (IndexPart part : indexParts(site)) {
      // An index on a plain TIMESTAMP holds UTC.
      boolean isColumn = part.expression().matches("`([^`]|``)+`");
      if (isColumn
          ? unsteady.getOrDefault(part.table(), Set.of()).contains(Tables.fold(part.expression()))
          : dependsOnZone(part.table(), part.expression())) {
        hazards.add(Map.entry(part.table(), "the index " + part.index() + REASON));
      }
    }
    return hazards;
  }

  private boolean dependsOnZone(String table, String expression) {
    String text = IN_STATED_ZONE.matcher(Tables.fold(expression)).replaceAll("");
    return ZONED_FUNCTION.matcher(text).find()
        || zoned.getOrDefault(table, Set.of()).stream().anyMatch(text::contains);
  }

  /** Each comes after those that it can refer to. */
  private static List<Definition> definitions(Site site) {
    return site.list(
        """
        SELECT table_name, column_name, data_type = 'timestamp', extra LIKE '%STORED GENERATED%', generation_expression
        FROM information_schema.columns
        WHERE table_schema = DATABASE() AND (data_type = 'timestamp' OR generation_expression <> '')
        ORDER BY generation_expression <> '', ordinal_position
        """,
        row ->
            new Definition(
                row.getString(1),
                row.getString(2),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getString(5)));
  }

  private static List<IndexPart> indexParts(Site site) {
    return site.list(
        """
        SELECT table_name, index_name, column_name, expression
        FROM information_schema.statistics WHERE table_schema = DATABASE()
        """,
        row ->
            new IndexPart(
                row.getString(1),
                row.getString(2),
                row.getString(3) == null
                    ? row.getString(4)
                    : site.flavor().quote(row.getString(3))));
  }
}

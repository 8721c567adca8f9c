package io.dbrouter.internal.connection;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.placement.LogicalTable;
import io.dbrouter.internal.placement.PeriodTable;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.sql.Tokens;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import javax.sql.rowset.CachedRowSet;
import javax.sql.rowset.RowSetProvider;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a logical connection. A question about a listed table is answered by one of its
 * physical tables, under the logical name.
 */
record LogicalMetaData(LogicalConnection connection, Databases databases)
    implements Proxies.Handler {
  /** These take a catalog, a schema and then a table. */
  private static final Set<String> ABOUT_A_TABLE =
      Tokens.words(
          """
          getTables getColumns getPrimaryKeys getIndexInfo getImportedKeys getExportedKeys
          getBestRowIdentifier getVersionColumns getColumnPrivileges getTablePrivileges
          """);

  private static final Set<String> TABLE_LABELS =
      Set.of("TABLE_NAME", "PKTABLE_NAME", "FKTABLE_NAME");

  /** Answers what Spring asks before any SQL without a connection, so no outage can delay it. */
  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    Product product = databases.defaultDatabase().product();
    return switch (method.getName()) {
      case "supportsSavepoints",
          "supportsBatchUpdates",
          "supportsMultipleResultSets",
          "supportsTransactions" ->
          true;
      case "getConnection" -> connection;
      case "getDatabaseProductName" -> product.isKnown() ? product.name() : forward(method, args);
      default ->
          ABOUT_A_TABLE.contains(method.getName()) && args[2] instanceof String table
              ? aboutTable(method, args, table)
              : forward(method, args);
    };
  }

  private @Nullable Object forward(Method method, Object[] args) throws SQLException {
    return Proxies.forward(connection.physical().getMetaData(), method, args);
  }

  private @Nullable Object aboutTable(Method method, Object[] args, String pattern)
      throws SQLException {
    Topology topology = connection.session().layout().era().topology();
    String name = pattern.replace("\\", "");
    LogicalTable table = topology.listsNone() ? null : topology.find(name);
    boolean liesInShards = !(table instanceof PeriodTable timed && timed.column() == null);
    Database database = liesInShards ? databases.get(0) : databases.defaultDatabase();
    Database routed = connection.routedDatabase();
    if (table == null || (routed.isShard() && !table.takesSuffix())) {
      return forward(method, args);
    }
    return Inquiries.ask(
        connection.session(),
        database,
        physical -> {
          Object[] own = args.clone();
          own[0] = physical.getCatalog();
          own[1] = physical.getSchema();
          own[2] = pattern + suffix(physical, topology, table, name);
          try (ResultSet rows = (ResultSet) Proxies.forward(physical.getMetaData(), method, own)) {
            return withLogicalNames(requireNonNull(rows), topology);
          }
        });
  }

  private String suffix(Connection physical, Topology topology, LogicalTable table, String asked)
      throws SQLException {
    if (table instanceof PeriodTable timed) {
      Map.Entry<LocalDate, String> latest =
          PeriodDdl.list(physical, databases.dialect(), timed).lastEntry();
      return latest == null ? "" : timed.period().suffix(latest.getKey());
    }
    String suffix = table.takesSuffix() ? topology.groupOf(table).names().suffix(0) : "";
    return asked.equals(asked.toUpperCase(Locale.ROOT)) ? suffix.toUpperCase(Locale.ROOT) : suffix;
  }

  /** A copy, since the physical connection goes back to its pool. */
  private static ResultSet withLogicalNames(ResultSet rows, Topology topology) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    CachedRowSet copy = RowSetProvider.newFactory().createCachedRowSet();
    copy.populate(rows);
    Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Set<Integer> tables = new HashSet<>();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      positions.put(columns.getColumnLabel(i), i);
      if (TABLE_LABELS.contains(columns.getColumnLabel(i).toUpperCase(Locale.ROOT))) {
        tables.add(i);
      }
    }
    return Proxies.of(
        ResultSet.class,
        (method, args) -> {
          if (!method.getName().startsWith("get") || args.length == 0) {
            return Proxies.forward(copy, method, args);
          }
          // The copy knows columns by their names, and callers ask by their labels.
          Object[] own = args.clone();
          Class<?>[] types = method.getParameterTypes();
          own[0] = args[0] instanceof String label ? positions.getOrDefault(label, 0) : args[0];
          types[0] = int.class;
          Object value = Proxies.forward(copy, byPosition(method, types), own);
          return tables.contains(own[0]) && value instanceof String physical
              ? logicalName(physical, topology)
              : value;
        });
  }

  private static String logicalName(String physical, Topology topology) {
    LogicalTable table = topology.findByPhysicalName(physical);
    return table == null ? physical : physical.substring(0, table.name().length());
  }

  private static Method byPosition(Method method, Class<?>[] types) {
    try {
      return ResultSet.class.getMethod(method.getName(), types);
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(e);
    }
  }
}

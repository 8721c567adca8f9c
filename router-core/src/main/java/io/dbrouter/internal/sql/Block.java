package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names that one query block brings into scope. */
final class Block {
  private final @Nullable Block outer;
  private final Map<String, Source> sources = new LinkedHashMap<>();
  private final Set<String> commonTables = new HashSet<>();
  private final Map<String, Source> byKeyColumn = new HashMap<>();

  Block(@Nullable Block outer) {
    this.outer = outer;
  }

  /**
   * Something that rows come from.
   *
   * @param table null unless it is a sharded table
   * @param aliased whether columns are qualified by another name than the table's own
   */
  record Source(@Nullable Table table, boolean aliased) {
    static final Source OTHER = new Source(null, true);
  }

  void add(String name, Source source) {
    sources.put(name, source);
    Table table = source.table();
    if (table != null && table.column() != null) {
      // A split table is the stricter one to check against.
      byKeyColumn.merge(
          table.column().toLowerCase(Locale.ROOT),
          source,
          (first, next) -> table.split() ? next : first);
    }
  }

  void addCommonTable(String name) {
    commonTables.add(name);
  }

  boolean seesCommonTable(String name) {
    return commonTables.contains(name) || (outer != null && outer.seesCommonTable(name));
  }

  /** What a qualifier stands for here. */
  Source resolve(String name) {
    Source source = sources.get(name);
    return source != null ? source : outer == null ? Source.OTHER : outer.resolve(name);
  }

  /** The source in this block whose key column has the name. */
  Source withKeyColumn(String column) {
    return byKeyColumn.getOrDefault(column, Source.OTHER);
  }
}

package io.dbrouter.internal.record;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.placement.Hashes;
import io.dbrouter.internal.placement.KeyCase;
import io.dbrouter.internal.placement.Layout;
import io.dbrouter.internal.placement.Names;
import io.dbrouter.internal.placement.Placement;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import java.util.Collections;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * All that decides where stored rows lie.
 *
 * @param hashSettings see {@link Hashes#settings}
 * @param tables by name; names and columns are in lower case
 */
public record RecordedLayout(
    Layout counts,
    String hash,
    String hashSettings,
    KeyCase keyCase,
    String suffixPattern,
    Map<String, Table> tables) {
  public RecordedLayout {
    tables = Collections.unmodifiableMap(new TreeMap<>(tables));
  }

  public static RecordedLayout of(ShardMap map) {
    Placement placement = map.placement();
    Map<String, Table> tables = new HashMap<>();
    for (Table table : map.tables().listed()) {
      String name = Tables.fold(table.name());
      tables.put(
          name,
          new Table(
              name, table.column() == null ? null : Tables.fold(table.column()), table.split()));
    }
    return new RecordedLayout(
        placement.layout(),
        Tables.fold(placement.hash().name()),
        Hashes.settings(placement),
        placement.keyCase(),
        map.names().suffixPattern(),
        tables);
  }

  /** A table that only one of the two lists is no disagreement. */
  public boolean agreesWith(RecordedLayout other) {
    return withTablesOf(other).equals(other.withTablesOf(this));
  }

  /** This layout, and the tables that only the other lists. */
  public RecordedLayout withTablesOf(RecordedLayout other) {
    Map<String, Table> all = new HashMap<>(other.tables);
    all.putAll(tables);
    return new RecordedLayout(counts, hash, hashSettings, keyCase, suffixPattern, all);
  }

  void store(String prefix, Properties entries) {
    entries.setProperty(prefix + "db-count", Integer.toString(counts.dbCount()));
    entries.setProperty(prefix + "tb-count", Integer.toString(counts.tbCount()));
    entries.setProperty(prefix + "hash", hash);
    entries.setProperty(prefix + "hash-settings", hashSettings);
    entries.setProperty(prefix + "key-case", Tables.fold(keyCase.name()));
    entries.setProperty(prefix + "table-suffix-pattern", suffixPattern);
    tables.forEach(
        (name, table) ->
            entries.setProperty(
                prefix + "table." + name,
                (table.split() ? "split," : "whole,") + requireNonNullElse(table.column(), "")));
  }

  static RecordedLayout load(String prefix, Properties entries) {
    UnaryOperator<String> entry = name -> LayoutRecord.entry(entries, prefix + name);
    Map<String, Table> tables = new HashMap<>();
    for (String name : entries.stringPropertyNames()) {
      if (name.startsWith(prefix + "table.")) {
        String table = name.substring((prefix + "table.").length());
        String value = entries.getProperty(name);
        String column = value.substring(value.indexOf(',') + 1);
        tables.put(
            table, new Table(table, column.isEmpty() ? null : column, value.startsWith("split,")));
      }
    }
    return new RecordedLayout(
        new Layout(
            Integer.parseInt(entry.apply("db-count")), Integer.parseInt(entry.apply("tb-count"))),
        entry.apply("hash"),
        entry.apply("hash-settings"),
        KeyCase.valueOf(entry.apply("key-case").toUpperCase(Locale.ROOT)),
        entry.apply("table-suffix-pattern"),
        tables);
  }

  @Override
  public String toString() {
    return counts
        + ", hash "
        + hash
        + (hashSettings.isEmpty() ? "" : " (" + hashSettings + ")")
        + (keyCase == KeyCase.LOWER ? ", key-case lower" : "")
        + (suffixPattern.equals(Names.SUFFIX_PATTERN) ? "" : ", suffixes " + suffixPattern)
        + tables.values().stream()
            .map(
                table ->
                    ", "
                        + table.name()
                        + (table.column() == null ? "" : " by " + table.column())
                        + (table.split() ? "" : " (not split)"))
            .collect(joining());
  }
}

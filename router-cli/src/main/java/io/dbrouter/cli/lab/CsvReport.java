package io.dbrouter.cli.lab;

import io.dbrouter.internal.topology.Layout;
import io.dbrouter.internal.topology.Names;
import java.io.IOException;
import java.io.Writer;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** A comparison for a spreadsheet: a row for each hash and table, and a column for each layout. */
final class CsvReport {
  private CsvReport() {}

  static void write(Comparison comparison, Function<Layout, Names> naming, Writer file)
      throws IOException {
    CSVPrinter csv = new CSVPrinter(file, CSVFormat.RFC4180);
    List<Layout> layouts =
        comparison.byHash().values().iterator().next().stream().map(Spread::layout).toList();
    csv.printRecord(
        Stream.concat(
            Stream.of("hash", "database", "table"),
            layouts.stream().map(layout -> "rows at " + layout)));
    List<String> databases =
        naming
            .apply(Collections.max(layouts, Comparator.comparingInt(Layout::dbCount)))
            .databases();
    List<String> suffixes =
        naming.apply(Collections.max(layouts, Comparator.comparingInt(Layout::tbCount))).suffixes();
    for (List<Spread> ofHash : comparison.byHash().values()) {
      for (int database = 0; database < databases.size(); database++) {
        for (int table = 0; table < suffixes.size(); table++) {
          List<String> counts = counts(ofHash, database, table);
          if (!counts.stream().allMatch(String::isEmpty)) {
            csv.printRecord(
                Stream.concat(
                    Stream.of(ofHash.get(0).hash(), databases.get(database), suffixes.get(table))
                        .map(CsvReport::asText),
                    counts.stream()));
          }
        }
      }
    }
  }

  /** Blank where a layout has no such table. */
  private static List<String> counts(List<Spread> ofHash, int database, int table) {
    return ofHash.stream()
        .map(
            spread ->
                database < spread.layout().dbCount() && table < spread.layout().tbCount()
                    ? Long.toString(spread.rows().at(spread.layout().slot(database, table)))
                    : "")
        .toList();
  }

  /** A spreadsheet would run a cell that starts like a formula. */
  private static String asText(String name) {
    return name.matches("(?s)\\s*[=+\\-@].*") ? "'" + name : name;
  }
}

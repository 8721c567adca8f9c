package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import java.io.PrintWriter;

/** A comparison for the terminal. */
final class TextReport {
  private TextReport() {}

  static void print(Comparison comparison, PrintWriter out) {
    TextTable spreads =
        new TextTable("hash", "layout", "empty", "least", "most", "chi2/df", "verdict");
    TextTable growths =
        new TextTable(
            "hash", "growth", "moved", "least", "change database", "least", "each table's size");
    for (Spread spread : comparison.spreads()) {
      Counts rows = spread.rows();
      spreads.add(
          spread.hash(),
          spread.layout().toString(),
          Text.count(rows.empty()),
          Text.count(rows.least()),
          Text.count(rows.most()),
          Text.decimal(rows.chiSquaredPerDf()),
          spread.verdict().words());
      Growth growth = spread.growth();
      if (growth != null) {
        growths.add(
            spread.hash(),
            growth.from() + " -> " + spread.layout(),
            Text.percent(growth.moved()),
            Text.percent(growth.leastMoved()),
            Text.percent(growth.changedDatabase()),
            Text.percent(growth.leastChangedDatabase()),
            growth.sizeChange());
      }
    }
    out.println(comparison.sample() + ". A chi2/df near 1 is an even spread.");
    out.println();
    spreads.print(out);
    out.println();
    if (!growths.isEmpty()) {
      growths.print(out);
      out.println();
    }
    comparison.conclusions().forEach(sentence -> out.println(Text.printable(sentence)));
  }
}

package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.Text;
import io.dbrouter.internal.topology.Layout;
import java.util.DoubleSummaryStatistics;

/**
 * The cost of going from one layout to another. Shares run from 0 to 1, and the least ones are
 * those of a spread that is even before and after.
 *
 * @param sizeRatios rows after by rows before, of the tables that had rows and are in both layouts
 */
record Growth(
    Layout from,
    double moved,
    double leastMoved,
    double changedDatabase,
    double leastChangedDatabase,
    DoubleSummaryStatistics sizeRatios,
    double idealSizeRatio) {
  static Growth of(
      Layout from, Counts before, Layout to, Counts after, double moved, double changedDatabase) {
    int databases = Math.min(from.dbCount(), to.dbCount());
    int tables = Math.min(from.tbCount(), to.tbCount());
    DoubleSummaryStatistics ratios = new DoubleSummaryStatistics();
    for (int database = 0; database < databases; database++) {
      for (int table = 0; table < tables; table++) {
        long was = before.at(from.slot(database, table));
        if (was > 0) {
          ratios.accept((double) after.at(to.slot(database, table)) / was);
        }
      }
    }
    return new Growth(
        from,
        moved,
        1 - (double) databases * tables / Math.max(from.slots(), to.slots()),
        changedDatabase,
        1 - (double) databases / Math.max(from.dbCount(), to.dbCount()),
        ratios,
        (double) from.slots() / to.slots());
  }

  String sizeChange() {
    return ratioRange() + " (ideal x" + Text.decimal(idealSizeRatio) + ")";
  }

  private String ratioRange() {
    return sizeRatios.getCount() == 0
        ? "none kept"
        : "x" + Text.decimal(sizeRatios.getMin()) + " to x" + Text.decimal(sizeRatios.getMax());
  }
}

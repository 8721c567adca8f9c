package io.dbrouter.cli.reshard;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Remarks;
import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a move would do, and what stands in its way. */
final class Plan {
  final Remarks obstacles = new Remarks();
  final Remarks warnings = new Remarks();
  final List<Place> missing = new ArrayList<>();

  private final Change change;
  private final TextTable tables = new TextTable("table", "rows", "to move", "strays");
  private final Map<Long, Long> flows = new TreeMap<>();
  private long rows;
  private long moving;

  Plan(Change change) {
    this.change = change;
  }

  void addTable(String name, long all, long leaving, long strays) {
    tables.add(name, Text.count(all), Text.count(leaving), Text.count(strays));
    rows += all;
    moving += leaving;
  }

  void addFlow(Site from, Site to) {
    flows.merge((long) from.number() << 32 | to.number(), 1L, Long::sum);
  }

  void print(PrintWriter out) {
    out.println(Text.printable("From " + change.oldLayout()));
    out.println(Text.printable("To   " + change.newLayout()));
    out.println();
    tables.print(out);
    out.println();
    TextTable pairs = new TextTable("from", "to", "rows");
    flows.forEach(
        (pair, count) ->
            pairs.add(
                change.all().get((int) (pair >> 32) - 1).name(),
                change.all().get(pair.intValue() - 1).name(),
                Text.count(count)));
    if (!pairs.isEmpty()) {
      pairs.print(out);
      out.println();
    }
    out.println(
        Text.count(moving)
            + " of "
            + Text.count(rows, "row")
            + " move"
            + (rows == 0 ? "." : " (" + Text.percent((double) moving / rows) + ")."));
    Remarks absent = new Remarks();
    missing.forEach(place -> absent.add("", place.toString()));
    absent.print("Missing", out);
    warnings.print("Warning", out);
    obstacles.print("Obstacle", out);
    out.flush();
  }
}

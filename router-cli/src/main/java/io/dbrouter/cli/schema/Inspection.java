package io.dbrouter.cli.schema;

import static java.util.stream.Collectors.groupingBy;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.support.Progress;
import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Whether one layout's tables exist, are alike, and hold only their own rows. It changes nothing.
 */
public final class Inspection {
  /** The start of the name of a table with rows that were written behind a move. */
  public static final String LATE_ROWS = "db_router_late";

  private final Remarks faults = new Remarks();
  private final Remarks warnings = new Remarks();
  private final TextTable spread =
      new TextTable("table", "database", "rows", "empty tables", "least", "most", "strays");
  private final Progress progress;

  public Inspection(ShardMap map, List<Site> sites, PrintWriter err) {
    this.progress = new Progress(err, "rows checked");
    try (progress) {
      for (Table table : map.tables().listed()) {
        inspect(Placing.of(table, map, sites));
        Shapes.beyond(table, map, sites)
            .forEach(
                place ->
                    faults.add(
                        "beyond",
                        place
                            + " holds rows, but is no part of this layout. Check db-router.tb-count."));
      }
    }
    for (Site site : sites) {
      site.catalog().tables().keySet().stream()
          .filter(name -> name.startsWith(LATE_ROWS))
          .forEach(
              name ->
                  warnings.add(
                      LATE_ROWS,
                      new Place(site, name)
                          + " holds rows as a writer left them behind a move. Compare them with their new tables, then drop it."));
    }
  }

  private void inspect(Placing placing) {
    String name = placing.table().name();
    List<Place> existing = placing.places().stream().filter(Place::exists).toList();
    placing.places().stream()
        .filter(place -> !place.exists())
        .forEach(
            place ->
                faults.add(
                    "missing " + name,
                    place + " is missing. Create it with 'db-router schema --apply'."));
    Shapes.agree(existing, faults);
    if (!placing.hasKey() || existing.isEmpty()) {
      return;
    }
    existing.get(0).shape().columns().stream()
        .filter(column -> column.counter() != null)
        .forEach(
            column ->
                warnings.add(
                    name
                        + "."
                        + Tables.fold(column.name())
                        + " is auto-increment. Each table counts its own ids, and they collide when a move brings rows together. Use ids that are unique across shards."));
    existing.stream()
        .collect(groupingBy(Place::site, LinkedHashMap::new, Collectors.toList()))
        .forEach((site, places) -> count(placing, site, places));
  }

  private void count(Placing placing, Site site, List<Place> places) {
    long[] rows = new long[places.size()];
    long[] strays = {0};
    for (int i = 0; i < rows.length; i++) {
      int index = i;
      Place place = places.get(i);
      placing
          .keyFlaw(place)
          .ifPresentOrElse(
              flaw -> faults.add("key " + placing.table().name(), flaw),
              () ->
                  placing.scan(
                      place,
                      List.of(),
                      "",
                      (key, row) -> {
                        rows[index]++;
                        progress.advance();
                        Place home = placing.home(key);
                        if (!place.equals(home)) {
                          strays[0]++;
                          faults.add(
                              "strays " + placing.table().name(),
                              key == null || home == null
                                  ? place
                                      + " has a row with a null or unusable key. Give it a key, or delete it."
                                  : place
                                      + " has a stray: the key "
                                      + Text.quoted(key)
                                      + " belongs in "
                                      + home
                                      + ".");
                        }
                      }));
    }
    LongSummaryStatistics sizes = LongStream.of(rows).summaryStatistics();
    spread.add(
        placing.table().name(),
        site.name(),
        Text.count(sizes.getSum()),
        Text.count(LongStream.of(rows).filter(count -> count == 0).count()),
        Text.count(sizes.getMin()),
        Text.count(sizes.getMax()),
        Text.count(strays[0]));
  }

  public Remarks faults() {
    return faults;
  }

  public void print(PrintWriter out) {
    spread.print(out);
    warnings.print("Warning", out);
    faults.print("Fault", out);
  }
}

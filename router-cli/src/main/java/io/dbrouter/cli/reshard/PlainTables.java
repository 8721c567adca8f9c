package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.toSet;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Placing;
import io.dbrouter.cli.schema.Remarks;
import io.dbrouter.cli.support.Finding;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.record.LayoutRecord;
import io.dbrouter.internal.record.RecordTable.Stored;
import io.dbrouter.internal.schema.PlainTable;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plain tables that lie beside the split tables of their name, where no application looks. */
final class PlainTables {
  private PlainTables() {}

  /**
   * The move that the two files ask for. If the new layout came into use before the plain tables'
   * rows were moved, that is a move within the new layout, which takes those rows in.
   */
  static Change resolve(Change asked, List<Site> reachable) {
    return withPlainRows(asked).withPeriods(reachable);
  }

  private static Change withPlainRows(Change asked) {
    List<TableMove> splitting = asked.tables().stream().filter(TableMove::splits).toList();
    if (splitting.isEmpty() || !asked.all().stream().allMatch(asked::isNew)) {
      return asked;
    }
    Optional<LayoutRecord> found = asked.all().get(0).record().map(Stored::record);
    if (found.isEmpty()) {
      return anyHasRows(splitting, TableMove::to) && anyHasRows(splitting, TableMove::from)
          ? takingIn(asked, Place::exists)
          : asked;
    }
    LayoutRecord record = found.get();
    if (record.layout().agreesWith(asked.oldLayout())
        || !record.layout().agreesWith(asked.newLayout())) {
      return asked;
    } else if (record.state() == LayoutRecord.State.SWITCHED) {
      // The move may have been begun with other files, and then has not copied these rows.
      return takingIn(asked, place -> new Journal(place.site()).sources().contains(place));
    }
    return record.move() != null || anyHasRows(splitting, TableMove::from)
        ? takingIn(asked, Place::exists)
        : asked;
  }

  private static Change takingIn(Change asked, Predicate<Place> taken) {
    return new Change(
        asked.to(),
        asked.to(),
        asked.sites(),
        asked.oldDefault(),
        asked.tables().stream()
            .map(
                table ->
                    new TableMove(
                        table.to(),
                        table.to(),
                        table.from().table().split()
                            ? List.of()
                            : table.from().places().stream().filter(taken).toList()))
            .toList());
  }

  private static boolean anyHasRows(List<TableMove> tables, Function<TableMove, Placing> layout) {
    return tables.stream()
        .flatMap(table -> layout.apply(table).places().stream())
        .anyMatch(Place::hasRows);
  }

  /** Notes each plain table with rows that the move does not take along. */
  static void findLeftBehind(Change change, List<Place> copied, Remarks remarks, Remarks warnings) {
    Set<Place> moving =
        Stream.concat(
                change.tables().stream().flatMap(table -> table.all().stream()), copied.stream())
            .collect(toSet());
    find(change, moving, remarks, warnings);
  }

  /** Prints each plain table with rows that the new layout does not show, and fails if any. */
  static void checkNoneIsHidden(Change change, PrintWriter out) {
    Remarks faults = new Remarks();
    Remarks warnings = new Remarks();
    find(change, Set.of(), faults, warnings);
    warnings.print("Warning", out);
    faults.print("Fault", out);
    if (!faults.isEmpty()) {
      throw new Finding("The new layout is recorded, but not all rows are in it.");
    }
  }

  private static void find(Change change, Set<Place> except, Remarks remarks, Remarks warnings) {
    BiConsumer<Site, Boolean> search =
        (site, isShard) ->
            site
                .call(
                    connection ->
                        PlainTable.find(change.to().topology(), connection, site.name(), isShard))
                .stream()
                .filter(
                    plain -> !except.contains(new Place(site, Tables.fold(plain.table().name()))))
                .forEach(plain -> remarks.add("plain", plain.problem() + " " + plain.remedy()));
    change.all().forEach(site -> search.accept(site, true));
    try (Sites listed = Sites.of(Endpoint.allOf(change.to()))) {
      // The default database comes last. It may be a shard under another URL.
      listed.all().stream()
          .filter(site -> !change.isNew(site))
          .filter(
              site -> change.all().stream().map(Site::identity).noneMatch(site.identity()::equals))
          .forEach(site -> search.accept(site, false));
    } catch (DatabaseFailure e) {
      warnings.add("The search for plain tables with rows has failed on " + e.getMessage());
    }
  }
}

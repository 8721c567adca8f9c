package io.dbrouter.cli.reshard;

import io.dbrouter.cli.schema.Placing;
import io.dbrouter.cli.schema.SiteTable;
import io.dbrouter.internal.topology.record.LayoutRecord;
import io.dbrouter.internal.topology.record.RecordTable.Stored;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** Recognises a layout that came into use before its plain tables' rows were moved. */
final class LateSharding {
  private LateSharding() {}

  /** The move as it was asked for; or else one within the new layout, which takes those rows in. */
  static LayoutChange withPlainRows(LayoutChange asked) {
    List<TableMove> splitting = asked.tables().stream().filter(TableMove::splits).toList();
    if (splitting.isEmpty() || !asked.all().stream().allMatch(asked::isNew)) {
      return asked;
    }
    Optional<LayoutRecord> found = asked.all().get(0).record().map(Stored::record);
    if (found.isEmpty()) {
      return anyHasRows(splitting, TableMove::to) && anyHasRows(splitting, TableMove::from)
          ? takingIn(asked, SiteTable::exists)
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
        ? takingIn(asked, SiteTable::exists)
        : asked;
  }

  private static LayoutChange takingIn(LayoutChange asked, Predicate<SiteTable> taken) {
    return new LayoutChange(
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
        .anyMatch(SiteTable::hasRows);
  }
}

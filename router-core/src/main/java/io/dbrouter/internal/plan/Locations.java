package io.dbrouter.internal.plan;

import java.util.Arrays;
import java.util.List;

/** Where one call looks for, or puts, the rows of each of its sharded tables. */
final class Locations {
  private final Slots[] slots;

  /** By the tables' indexes. */
  Locations(Slots[] slots) {
    this.slots = slots;
  }

  /** Whether nothing rules out any of the table's shards. */
  boolean isKeyless(TableUse table) {
    return slots[table.index()].isAll();
  }

  /** In order. There are none if no row can match. */
  List<Place> places(TableUse table) {
    int[] own = slots[table.index()].places(table);
    return own.length == 1
        ? List.of(Place.of(own[0]))
        : Arrays.stream(own).mapToObj(Place::of).toList();
  }

  /** The same, but with one that exists where no row can match, so that a query has its columns. */
  List<Place> placesOrAny(TableUse table) {
    List<Place> places = places(table);
    return places.isEmpty() ? List.of(any(table, 0)) : places;
  }

  /** Some physical table that exists in that slot. */
  Place any(TableUse table, int slot) {
    return Place.of(table.place(slot));
  }

  /** Whether one shard may have the table's rows in several physical tables. */
  boolean spansPeriods(TableUse table) {
    return false;
  }

  /** The physical table that goes with the leader's, of a table that spans no periods. */
  Place beside(TableUse table, TableUse leader, Place place) {
    return table.equals(leader) ? place : any(table, place.slot());
  }
}

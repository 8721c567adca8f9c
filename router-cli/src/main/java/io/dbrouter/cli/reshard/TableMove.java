package io.dbrouter.cli.reshard;

import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Placing;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One logical table in both layouts. A row goes where the new layout wants its key, wherever it is.
 */
record TableMove(Placing from, Placing to) {
  String name() {
    return to.table().name();
  }

  /** By name first: when only databases are added, the targets then fill one after another. */
  List<Place> sources() {
    return from.places().stream()
        .filter(Place::exists)
        .sorted(Comparator.comparing(Place::name))
        .toList();
  }

  /** The tables that only the new layout has. */
  List<Place> added() {
    Set<Place> old = Set.copyOf(from.places());
    return to.places().stream().filter(place -> !old.contains(place)).toList();
  }

  List<Place> all() {
    return Stream.concat(from.places().stream(), to.places().stream()).distinct().toList();
  }
}

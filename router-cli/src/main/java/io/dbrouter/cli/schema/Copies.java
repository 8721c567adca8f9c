package io.dbrouter.cli.schema;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.support.Pause;
import io.dbrouter.internal.placement.BroadcastTable;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.placement.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The copies of broadcast tables, and how they compare. */
public final class Copies {
  /** A write reaches the copies one after another, so a difference may be gone in a moment. */
  private static final int LOOKS = 4;

  private Copies() {}

  public static List<BroadcastTable> tables(Topology topology) {
    return topology.listed().stream()
        .filter(BroadcastTable.class::isInstance)
        .map(BroadcastTable.class::cast)
        .toList();
  }

  /** One for each shard database, whether it exists or not. */
  public static List<Place> of(BroadcastTable table, Topology topology, List<Site> sites) {
    return sites.stream()
        .limit(topology.databases().size())
        .map(site -> new Place(site, Tables.fold(table.name())))
        .toList();
  }

  /** Of all that is committed. */
  public static Digest digest(Place copy) {
    return Fingerprints.of(copy).digest(copy.site()::stream, copy.shape().sql());
  }

  /** How a copy's rows differ from those of a model with the same columns, if they do. */
  public static Optional<String> difference(Place copy, Place model) {
    for (int look = 1; ; look++) {
      Optional<String> difference =
          digest(copy).differenceFrom(digest(model), Fingerprints.of(model).columns());
      if (difference.isEmpty() || look == LOOKS) {
        return difference.map(words -> copy + " differs from " + model + ": " + words + ".");
      }
      Pause.of(Duration.ofMillis(20L * look));
    }
  }

  /** One database's tables, each after those that it refers to. In a circle, any comes first. */
  public static List<Place> parentsFirst(Collection<Place> places) {
    List<Place> waiting = new ArrayList<>(places);
    List<Place> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      Place next =
          waiting.stream()
              .filter(
                  place ->
                      place.parents().allMatch(up -> up.equals(place) || !waiting.contains(up)))
              .findFirst()
              .orElse(waiting.get(0));
      waiting.remove(next);
      ordered.add(next);
    }
    return ordered;
  }
}

package io.dbrouter.cli.reshard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import io.dbrouter.cli.schema.Digest;
import io.dbrouter.cli.schema.Fingerprints;
import io.dbrouter.cli.schema.Place;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Where arriving rows wait for the switch: in their own table if that is new, and else in a staging
 * table beside it. A new table that refers to one in use, or to itself, is staged too.
 */
final class Containers {
  private static final String STAGE = "db_router_stage_";

  private final List<TableMove> tables;
  private final Set<Place> added = new HashSet<>();
  private final Set<Place> direct = new HashSet<>();
  private final Set<Place> staging = new HashSet<>();

  /** The tables come parents first. */
  Containers(List<TableMove> tables) {
    this.tables = tables;
    Set<Place> moving =
        tables.stream().flatMap(table -> table.all().stream()).collect(Collectors.toSet());
    for (TableMove table : tables) {
      table.to().places().stream()
          .filter(place -> new Place(place.site(), stage(place)).exists())
          .forEach(staging::add);
      table.added().stream().filter(Place::exists).forEach(added::add);
      // What an earlier run has staged stays staged, even if a foreign key has gone since.
      table.added().stream()
          .filter(
              place ->
                  place.exists()
                      && !staging.contains(place)
                      && place
                          .parents()
                          .allMatch(parent -> direct.contains(parent) || !moving.contains(parent)))
          .forEach(direct::add);
    }
  }

  private static String stage(Place target) {
    return STAGE
        + HexFormat.of()
            .toHexDigits(Hashing.murmur3_128().hashBytesToLong(target.name().getBytes(UTF_8)));
  }

  boolean isStaged(Place target) {
    return staging.contains(target);
  }

  /** The target's container as SQL spells it, if there is one yet. */
  Optional<String> find(Place target) {
    return direct.contains(target)
        ? Optional.of(target.shape().sql())
        : staging.contains(target) ? Optional.of(stage(target)) : Optional.empty();
  }

  String open(Place target) {
    if (!direct.contains(target) && staging.add(target)) {
      target.site().execute(target.site().flavor().createLike(stage(target), target.shape()));
    }
    return find(target).orElseThrow();
  }

  /** Of the fingerprints of the rows that have arrived. */
  Digest digest(Place target) {
    Fingerprints fingerprints = Fingerprints.of(target);
    return find(target)
        .map(container -> fingerprints.digest(target.site()::stream, container))
        .orElseGet(fingerprints::newDigest);
  }

  /**
   * Throws the copies of these targets away, and those that refer to them. Returns all such
   * targets.
   */
  Set<Place> discard(Predicate<Place> unwanted) {
    Deque<Place> childrenFirst = new ArrayDeque<>();
    Set<Place> discarded = new HashSet<>();
    for (TableMove table : tables) {
      for (Place target : table.to().places()) {
        if (unwanted.test(target)
            || (direct.contains(target) && target.parents().anyMatch(discarded::contains))) {
          discarded.add(target);
          childrenFirst.push(target);
        }
      }
    }
    for (Place target : childrenFirst) {
      if (added.contains(target)) {
        target.site().execute("DELETE FROM " + target.shape().sql());
      }
      dropStage(target);
    }
    return discarded;
  }

  void dropStage(Place target) {
    if (staging.remove(target)) {
      target.site().execute("DROP TABLE " + stage(target));
    }
  }
}

package io.dbrouter.cli.reshard;

import static java.util.Objects.requireNonNull;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.internal.placement.LogicalTable;
import io.dbrouter.internal.placement.PeriodTable;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.shape.Definitions;
import io.dbrouter.internal.shape.Renaming;
import io.dbrouter.internal.sql.Dialect;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a table that shows the shape of a missing one, and copies that shape. */
record Models(Change change) {
  Optional<Place> of(Place missing) {
    LogicalTable table = logical(missing.name());
    Stream<Place> inUse =
        change.tables().stream()
            .filter(move -> move.to().places().contains(missing))
            .flatMap(move -> Stream.concat(move.from().places().stream(), move.earlier().stream()));
    List<Site> old =
        Stream.concat(change.all().stream().filter(change::isOld), Stream.of(change.oldDefault()))
            .toList();
    Stream<Place> others =
        table instanceof PeriodTable timed
            ? Stream.concat(Stream.of(missing.site()), old.stream())
                .flatMap(site -> latest(timed, site).stream())
            : old.stream().map(site -> new Place(site, missing.name()));
    return table == null
        ? Optional.empty()
        : Stream.concat(inUse, others).filter(Place::exists).findFirst();
  }

  private static Optional<Place> latest(PeriodTable table, Site site) {
    return site.catalog().tables().keySet().stream()
        .filter(name -> table.periodOf(name) != null)
        .max(Comparator.naturalOrder())
        .map(name -> new Place(site, name));
  }

  private @Nullable LogicalTable logical(String name) {
    Topology next = change.to().topology();
    return next.find(name) != null ? next.find(name) : next.findByPhysicalName(name);
  }

  /** Makes those of the places that are missing. {@code locking} runs the DDL of each. */
  void copyTo(Site site, Set<Place> places, BiConsumer<Site, Runnable> locking) {
    Map<Place, Place> models = new TreeMap<>(Comparator.comparing(Place::name));
    places.stream()
        .filter(place -> !place.exists())
        .forEach(place -> of(place).ifPresent(model -> models.put(place, model)));
    List<String> notCopied =
        models.isEmpty() || change.isOld(site) ? List.of() : copySharedObjects(site);
    try {
      List.copyOf(models.keySet()).forEach(place -> copy(place, models, locking));
    } catch (DatabaseFailure e) {
      throw notCopied.isEmpty()
          ? e
          : e.withRemedy("These failures came before it, and may be its cause: " + notCopied);
    } finally {
      site.forgetCatalog();
    }
  }

  /** Returns the failures. As a rule, such an object exists already or needs an unlisted table. */
  private List<String> copySharedObjects(Site site) {
    List<String> failures = new ArrayList<>();
    for (String ddl : change.all().get(0).call(Definitions.of(site.dialect())::sharedObjects)) {
      try {
        site.execute(ddl);
      } catch (DatabaseFailure e) {
        failures.add(String.valueOf(e.getMessage()));
      }
    }
    return failures;
  }

  /** Parents first. */
  private void copy(Place place, Map<Place, Place> waiting, BiConsumer<Site, Runnable> locking) {
    Place model = waiting.remove(place);
    if (model == null) {
      return;
    }
    Renaming names = renaming(model, place);
    model
        .parents()
        .forEach(
            parent ->
                copy(
                    new Place(place.site(), Tables.fold(names.others().apply(parent.name()))),
                    waiting,
                    locking));
    locking.accept(
        place.site(),
        () ->
            model
                .site()
                .run(
                    source ->
                        place
                            .site()
                            .run(
                                target ->
                                    Definitions.of(names.dialect()).copy(source, target, names))));
  }

  private Renaming renaming(Place model, Place place) {
    LogicalTable table = requireNonNull(logical(place.name()));
    String quoted = model.shape().sql();
    String old = quoted.substring(1, quoted.length() - 1);
    String stem = old.substring(0, table.name().length());
    String suffix = spelled(table, place, stem);
    return new Renaming(
        place.site().dialect(),
        stem,
        old,
        stem + suffix,
        other -> {
          LogicalTable before = change.from().topology().findByPhysicalName(other);
          String name = before == null ? other : other.substring(0, before.name().length());
          return change.to().topology().find(name) instanceof Table parent
              ? name + (parent.split() ? suffix : "")
              : other;
        });
  }

  /** The suffix in the letter case that the database gives it. */
  private String spelled(LogicalTable table, Place place, String stem) {
    String folded = place.name().substring(stem.length());
    if (place.site().dialect() != Dialect.MYSQL) {
      return stem.equals(stem.toUpperCase(Locale.ROOT)) ? folded.toUpperCase(Locale.ROOT) : folded;
    }
    return change.to().topology().groupOf(table).names().suffixes().stream()
        .filter(folded::equalsIgnoreCase)
        .findFirst()
        .orElse(folded);
  }
}

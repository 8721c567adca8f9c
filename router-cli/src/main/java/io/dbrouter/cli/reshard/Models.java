package io.dbrouter.cli.reshard;

import static java.util.Objects.requireNonNull;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.SiteTable;
import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.dialect.shape.Definitions;
import io.dbrouter.internal.dialect.shape.Renaming;
import io.dbrouter.internal.topology.LogicalTable;
import io.dbrouter.internal.topology.PeriodTable;
import io.dbrouter.internal.topology.Table;
import io.dbrouter.internal.topology.Tables;
import io.dbrouter.internal.topology.Topology;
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
record Models(LayoutChange change) {
  Optional<SiteTable> of(SiteTable missing) {
    LogicalTable table = logical(missing.name());
    Stream<SiteTable> inUse =
        change.tables().stream()
            .filter(move -> move.to().places().contains(missing))
            .flatMap(move -> Stream.concat(move.from().places().stream(), move.earlier().stream()));
    List<Site> old =
        Stream.concat(change.all().stream().filter(change::isOld), Stream.of(change.oldDefault()))
            .toList();
    Stream<SiteTable> others =
        table instanceof PeriodTable timed
            ? Stream.concat(Stream.of(missing.site()), old.stream())
                .flatMap(site -> latest(timed, site).stream())
            : old.stream().map(site -> new SiteTable(site, missing.name()));
    return table == null
        ? Optional.empty()
        : Stream.concat(inUse, others).filter(SiteTable::exists).findFirst();
  }

  private static Optional<SiteTable> latest(PeriodTable table, Site site) {
    return site.catalog().tables().keySet().stream()
        .filter(name -> table.periodOf(name) != null)
        .max(Comparator.naturalOrder())
        .map(name -> new SiteTable(site, name));
  }

  private @Nullable LogicalTable logical(String name) {
    Topology next = change.to().topology();
    return next.find(name) != null ? next.find(name) : next.findByPhysicalName(name);
  }

  /** Makes those of the places that are missing. {@code locking} runs the DDL of each. */
  void copyTo(Site site, Set<SiteTable> places, BiConsumer<Site, Runnable> locking) {
    Map<SiteTable, SiteTable> models = new TreeMap<>(Comparator.comparing(SiteTable::name));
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
  private void copy(
      SiteTable place, Map<SiteTable, SiteTable> waiting, BiConsumer<Site, Runnable> locking) {
    SiteTable model = waiting.remove(place);
    if (model == null) {
      return;
    }
    Renaming names = renaming(model, place);
    model
        .parents()
        .forEach(
            parent ->
                copy(
                    new SiteTable(place.site(), Tables.fold(names.others().apply(parent.name()))),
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

  private Renaming renaming(SiteTable model, SiteTable place) {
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
  private String spelled(LogicalTable table, SiteTable place, String stem) {
    String folded = place.name().substring(stem.length());
    if (place.site().dialect().has(Trait.ALWAYS_FOLDS_TABLE_NAMES)) {
      return stem.equals(stem.toUpperCase(Locale.ROOT)) ? folded.toUpperCase(Locale.ROOT) : folded;
    }
    return change.to().topology().groupOf(table).names().suffixes().stream()
        .filter(folded::equalsIgnoreCase)
        .findFirst()
        .orElse(folded);
  }
}

package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.groupingBy;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Scripts;
import io.dbrouter.cli.schema.SiteTable;
import io.dbrouter.internal.schema.DdlStatement;
import io.dbrouter.internal.schema.SchemaCreator;
import io.dbrouter.internal.schema.Script;
import io.dbrouter.internal.topology.Tables;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Creates the tables that only the new layout has: by db-router.schema, or else like old ones. */
final class NewTables {
  private NewTables() {}

  private static Optional<Script> script(LayoutChange change) {
    return Scripts.configured(change.to(), change.all().get(0).dialect());
  }

  /** Those of the missing tables that {@link #create} can make. */
  static Set<SiteTable> creatable(LayoutChange change, List<SiteTable> missing) {
    Set<SiteTable> creatable = new HashSet<>();
    script(change)
        .ifPresent(
            script ->
                bySite(missing)
                    .forEach(
                        (site, places) ->
                            steps(script, site, places).stream()
                                .filter(
                                    step -> step.origin().kind() == DdlStatement.Kind.CREATES_TABLE)
                                .forEach(step -> subject(step, site).ifPresent(creatable::add))));
    missing.stream()
        .filter(place -> new Models(change).of(place).isPresent())
        .forEach(creatable::add);
    return creatable;
  }

  /** On a resumed move it also finishes tables that exist, whose indexes may still be missing. */
  static void create(LayoutChange change, List<SiteTable> wanted) {
    create(change, wanted, (site, statement) -> statement.run());
  }

  /** {@code locking} runs each statement, which may lock a table that the new one refers to. */
  static void create(
      LayoutChange change, List<SiteTable> wanted, BiConsumer<Site, Runnable> locking) {
    boolean findable =
        !wanted.stream().allMatch(SiteTable::exists) || Scripts.isAtHand(change.to());
    Optional<Script> script = findable ? script(change) : Optional.empty();
    bySite(wanted)
        .forEach(
            (site, places) -> {
              script.ifPresent(
                  own ->
                      steps(own, site, places)
                          .forEach(
                              step ->
                                  locking.accept(
                                      site,
                                      () ->
                                          site.call(
                                              connection ->
                                                  SchemaCreator.apply(
                                                      own, step, site.name(), connection)))));
              site.forgetCatalog();
              new Models(change).copyTo(site, places, locking);
            });
  }

  private static Map<Site, Set<SiteTable>> bySite(List<SiteTable> places) {
    return places.stream()
        .collect(groupingBy(SiteTable::site, LinkedHashMap::new, Collectors.toSet()));
  }

  private static List<Script.Step> steps(Script script, Site site, Set<SiteTable> places) {
    return script
        .steps(
            site.number() - 1,
            false,
            table ->
                places.stream()
                    .flatMap(place -> Stream.ofNullable(table.periodOf(place.name())))
                    .sorted()
                    .toList())
        .stream()
        .filter(step -> subject(step, site).map(places::contains).orElse(true))
        .toList();
  }

  private static Optional<SiteTable> subject(Script.Step step, Site site) {
    return Optional.ofNullable(step.name()).map(name -> new SiteTable(site, Tables.fold(name)));
  }
}

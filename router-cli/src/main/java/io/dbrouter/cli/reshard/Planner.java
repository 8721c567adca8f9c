package io.dbrouter.cli.reshard;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Placing;
import io.dbrouter.cli.schema.Shapes;
import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.cli.support.Finding;
import io.dbrouter.cli.support.Progress;
import io.dbrouter.cli.support.Text;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.Coverage;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.schema.DdlStatement;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out a {@link Plan}. It only reads. */
final class Planner {
  private final Change change;
  private final Records records;
  private final Choices choices;
  private final Plan plan;

  private Planner(Change change, Records records, Choices choices) {
    this.change = change;
    this.records = records;
    this.choices = choices;
    this.plan = new Plan(change);
  }

  static Plan plan(Change change, Records records, Choices choices, PrintWriter err) {
    Planner planner = new Planner(change, records, choices);
    try (Progress progress = new Progress(err, "rows planned")) {
      planner.plan(progress);
    }
    return planner.plan;
  }

  private void plan(Progress progress) {
    for (String name : choices.renumber) {
      if (change.keyed().stream().noneMatch(table -> table.name().equalsIgnoreCase(name))) {
        throw new BadInput(
            "--renumber names "
                + Text.quoted(name)
                + ". Use one of "
                + change.keyed().stream().map(TableMove::name).toList()
                + ".");
      }
    }
    records.objections().forEach(objection -> plan.obstacles.add("record", objection));
    checkLayouts();
    change.all().forEach(this::checkRights);
    change.all().forEach(site -> site.flavor().warnings(site).forEach(plan.warnings::add));
    PlainTables.findLeftBehind(change, plan.obstacles, plan.warnings);
    List<TableMove> readable = new ArrayList<>();
    for (TableMove table : change.tables()) {
      checkPresence(table);
      if (!table.to().hasKey()) {
        checkKeyless(table);
      } else if (isReadable(table)) {
        readable.add(table);
        new Survey(table, choices, plan, progress).run();
      }
    }
    checkScript();
    try {
      Tablewise.parentsFirst(change);
    } catch (Finding circle) {
      plan.obstacles.add(String.valueOf(circle.getMessage()));
    }
    new ForeignKeys(change, readable, plan.obstacles).check();
  }

  private void checkLayouts() {
    try {
      Coverage.check(
          change.to().map().placement(), change.to().config().properties().allowUneven());
    } catch (Misconfiguration uneven) {
      plan.obstacles.add(String.valueOf(uneven.getMessage()));
    }
    for (Table table : records.knownTables()) {
      boolean exists =
          Placing.of(table, change.from().map(), change.all()).places().stream()
              .anyMatch(Place::exists);
      Table listed = change.to().map().tables().find(table.name());
      if (exists && (listed == null || (listed.column() == null && table.column() != null))) {
        plan.obstacles.add(
            table.name()
                + " is sharded, but "
                + change.to().file()
                + " does not list it with its key, so its rows would be left behind. List it, or drop its tables.");
      }
    }
    if (!defaultDatabase(change.from()).equals(defaultDatabase(change.to()))) {
      plan.warnings.add(
          "The default database differs between the two files. Its unlisted tables are not moved.");
    }
  }

  private void checkRights(Site site) {
    List<String> counters =
        change.keyed().stream()
            .flatMap(table -> table.all().stream())
            .filter(place -> place.site().equals(site) && place.exists())
            .flatMap(place -> place.shape().columns().stream())
            .flatMap(column -> Stream.ofNullable(column.counter()))
            .distinct()
            .toList();
    site.flavor()
        .missingRights(site, counters)
        .forEach(
            right ->
                plan.obstacles.add(
                    "rights",
                    "The account of "
                        + site
                        + " lacks the right "
                        + right
                        + ". Grant it, or put another account into the yml."));
  }

  private static String defaultDatabase(ConfigFile yml) {
    return requireNonNullElse(
        yml.settings().defaultDatabase(), yml.map().names().databases().get(0));
  }

  private void checkPresence(TableMove table) {
    boolean wasListed = change.from().map().tables().find(table.name()) != null;
    // Beside tables that are sharded already, a plain one lies in just one database.
    boolean mayLack = table.isFirstSharding() && records.coverOldLayout();
    for (Place place : table.from().places()) {
      if (wasListed && !mayLack && !place.exists()) {
        plan.obstacles.add(
            "lost " + table.name(),
            place
                + " of the old layout is missing. Check the URL and the counts in "
                + change.from().file()
                + ", or create it with 'db-router schema --apply'.");
      }
    }
    table.earlier().stream()
        .filter(plain -> table.to().table().split() && plain.exists())
        .forEach(
            plain ->
                plan.warnings.add(
                    "The split tables of "
                        + table.name()
                        + " are in use already. Their rows stay, and those of "
                        + plain
                        + " join them."));
    table.to().places().stream().filter(place -> !place.exists()).forEach(plan.missing::add);

    for (Place place : table.added()) {
      if (table.to().hasKey()
          && place.exists()
          && !records.isCopying(place.site())
          && place.site().hasRows(place.shape().sql())) {
        plan.obstacles.add(
            "filled " + table.name(),
            place
                + " is no part of the old layout, but holds rows. Check the counts in "
                + change.from().file()
                + ", or empty it.");
      }
    }
    Set<Place> known = Set.copyOf(table.all());
    Stream.of(change.from(), change.to())
        .flatMap(
            yml ->
                Shapes.beyond(
                    requireNonNullElse(yml.map().tables().find(table.name()), table.to().table()),
                    yml.map(),
                    change.all())
                    .stream())
        .filter(place -> !known.contains(place))
        .forEach(
            place ->
                plan.obstacles.add(
                    "beyond " + table.name(),
                    place
                        + " holds rows, but is in neither layout. Check tb-count in "
                        + change.from().file()
                        + "."));
  }

  private void checkKeyless(TableMove table) {
    Shapes.agree(table.all().stream().filter(Place::exists).toList(), plan.obstacles);
    List<Place> filled = table.all().stream().filter(PlainTables::hasRows).toList();
    if (!filled.isEmpty()) {
      List<Site> empty =
          table.to().places().stream()
              .filter(place -> !filled.contains(place))
              .map(Place::site)
              .toList();
      plan.warnings.add(
          table.name()
              + " has rows but no key, so they are neither moved nor copied"
              + (empty.isEmpty() ? "" : ", and it is empty in " + empty)
              + ". If queries join it, give every database the same rows before the application starts.");
    }
    filled.stream()
        .filter(place -> !change.isNew(place.site()))
        .forEach(
            place ->
                plan.warnings.add(
                    "keyless " + table.name(),
                    place
                        + " has no key, so its rows stay in a database that the application leaves. Drain it first."));
  }

  private boolean isReadable(TableMove table) {
    List<Place> existing = table.all().stream().filter(Place::exists).toList();
    if (!Shapes.agree(existing, plan.obstacles) || table.sources().isEmpty()) {
      return false;
    }
    Optional<String> flaw = table.to().keyFlaw(existing.get(0));
    flaw.ifPresent(plan.obstacles::add);
    return flaw.isEmpty();
  }

  private void checkScript() {
    if (plan.missing.isEmpty()) {
      return;
    }
    Set<String> created =
        NewTables.script(change).stream()
            .flatMap(script -> script.steps(true, false).stream())
            .filter(step -> step.origin().kind() == DdlStatement.Kind.CREATES_TABLE)
            .flatMap(step -> Stream.ofNullable(step.name()))
            .map(Tables::fold)
            .collect(Collectors.toSet());
    plan.missing.stream()
        .filter(place -> !created.contains(place.name()))
        .forEach(
            place ->
                plan.obstacles.add(
                    "script",
                    place
                        + " is missing, and no db-router.schema in "
                        + change.to().file()
                        + " creates it. Create it, or set that script."));
  }
}

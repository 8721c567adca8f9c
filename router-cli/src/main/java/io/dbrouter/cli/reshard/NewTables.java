package io.dbrouter.cli.reshard;

import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Scripts;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.schema.SchemaCreator;
import io.dbrouter.internal.schema.Script;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Creates the tables that only the new layout has. */
final class NewTables {
  private NewTables() {}

  static Optional<Script> script(Change change) {
    return Scripts.configured(change.to(), Endpoint.shardsOf(change.to()).get(0).dialect());
  }

  /** On a resumed move it also finishes tables that exist, whose indexes may still be missing. */
  static void create(Change change, List<Place> missing) {
    Set<Place> wanted = new HashSet<>(missing);
    change.tables().forEach(table -> wanted.addAll(table.added()));
    boolean findable = !missing.isEmpty() || Scripts.isAtHand(change.to());
    (findable ? script(change) : Optional.<Script>empty())
        .ifPresent(
            script -> {
              List<Script.Step> steps = script.steps(true, false);
              for (Site site : wanted.stream().map(Place::site).distinct().toList()) {
                steps.stream()
                    .filter(
                        step ->
                            step.name() == null
                                || wanted.contains(new Place(site, Tables.fold(step.name()))))
                    .forEach(
                        step ->
                            site.call(
                                connection ->
                                    SchemaCreator.apply(script, step, site.name(), connection)));
                site.forgetCatalog();
              }
            });
  }
}

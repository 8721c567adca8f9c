package io.dbrouter.cli.schema;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.support.BaseCommand;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.record.RecordedLayout;
import io.dbrouter.internal.schema.PlainTable;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Verifies a layout against its databases. */
@Command(
    name = "check",
    description =
        "Verifies that every table exists with the same columns, that every row is where its key belongs, and that none is left in a plain table. It changes nothing.",
    footer = {"%nExample:", "  db-router check --config application.yml"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Check extends BaseCommand {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = "The application's yml.")
  private Path file;

  @Override
  public Integer call() {
    ConfigFile yml = config(file).withTables();
    try (Sites all = Sites.of(Endpoint.allOf(yml))) {
      Sites sites = new Sites(all.all().subList(0, yml.map().layout().dbCount()));
      sites.checkDistinct();
      Inspection inspection = new Inspection(yml.map(), sites.all(), err());
      RecordedLayout layout = RecordedLayout.of(yml.map());
      for (Site site : sites.all()) {
        site.record()
            .flatMap(stored -> stored.record().objection(site.name(), site.number(), layout))
            .ifPresent(
                objection ->
                    inspection.faults().add("record", String.valueOf(objection.getMessage())));
      }
      boolean onlyPlainTables = inspection.faults().isEmpty();
      for (Site site : all.all()) {
        for (PlainTable plain : plainTables(yml.map(), site, sites)) {
          inspection.faults().add("plain", plain.problem() + " " + plain.remedy());
        }
      }
      inspection.print(out());
      boolean well = inspection.faults().isEmpty();
      if (well) {
        out().println("Every table exists, and every row is where its key belongs.");
      } else if (onlyPlainTables) {
        out().println("The check has failed.");
      } else {
        out()
            .printf(
                "The check has failed. If the yml is right, this moves strays home: db-router reshard run --from %1$s --to %1$s%n",
                file);
      }
      return well ? ALL_WELL : FINDING;
    }
  }

  private List<PlainTable> plainTables(ShardMap map, Site site, Sites shards) {
    boolean isShard = shards.all().contains(site);
    try {
      // The default database may be a shard under another URL.
      if (!isShard && shards.all().stream().map(Site::identity).anyMatch(site.identity()::equals)) {
        return List.of();
      }
      return site.call(connection -> PlainTable.find(map, connection, site.name(), isShard));
    } catch (DatabaseFailure e) {
      out()
          .println(
              "Warning: The search for plain tables with rows has failed on " + e.getMessage());
      return List.of();
    }
  }
}

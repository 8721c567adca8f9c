package io.dbrouter.cli.schema;

import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.support.BaseCommand;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.internal.record.RecordedLayout;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Verifies a layout against its databases. */
@Command(
    name = "check",
    description =
        "Verifies that every table exists with the same columns, and that every row is where its key belongs. It changes nothing.",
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
    try (Sites sites = Sites.of(Endpoint.shardsOf(yml))) {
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
      inspection.print(out());
      boolean well = inspection.faults().isEmpty();
      out()
          .println(
              well
                  ? "Every table exists, and every row is where its key belongs."
                  : "The check has failed. If the yml is right, this moves strays home: db-router reshard run --from "
                      + file
                      + " --to "
                      + file);
      return well ? ALL_WELL : FINDING;
    }
  }
}

package io.dbrouter.cli.reshard;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.support.BaseCommand;
import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.record.LayoutRecord;
import io.dbrouter.internal.record.LayoutRecord.State;
import io.dbrouter.internal.record.RecordTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Tells where a move stands. */
@Command(
    name = "status",
    description = "Tells where a move stands. Exits with 1 while one is under way.",
    footer = {"%nExample:", "  db-router reshard status --from old.yml --to new.yml"})
final class Status extends BaseCommand {
  @Option(
      names = {"--from", "--to", "--config"},
      paramLabel = "FILE",
      required = true,
      description = "Either yml, or both.")
  private List<Path> files = new ArrayList<>();

  @Override
  public Integer call() {
    List<Endpoint> most =
        files.stream()
            .map(file -> Endpoint.shardsOf(config(file)))
            .max(Comparator.comparingInt(List::size))
            .orElseThrow();
    try (Sites sites = Sites.of(most)) {
      TextTable table = new TextTable("database", "state", "rows to delete", "layout");
      sites.all().forEach(site -> describe(site, table));
      table.print(out());
      Optional<LayoutRecord> first = sites.all().get(0).record().map(RecordTable.Stored::record);
      LayoutRecord.Move move = first.map(LayoutRecord::move).orElse(null);
      if (move == null) {
        out().println("No move is under way.");
        return ALL_WELL;
      }
      out()
          .println(
              Text.printable(
                  "A move to [" + move.target() + "] is under way, and applications are refused."));
      out()
          .println(
              first.orElseThrow().state() == State.SWITCHED
                  ? "It is past the switch. If it has stopped, 'reshard run' finishes it."
                  : "It is before the switch. If it has stopped, 'reshard run' resumes it, and 'reshard abort' undoes it.");
      return FINDING;
    }
  }

  private static void describe(Site site, TextTable table) {
    try {
      site.record()
          .map(RecordTable.Stored::record)
          .ifPresentOrElse(
              record ->
                  table.add(
                      site.name(),
                      Tables.fold(record.state().name()),
                      record.move() == null ? "" : Text.count(new Journal(site).rowsLeft()),
                      record.layout().toString()),
              () -> table.add(site.name(), "no record", "", ""));
    } catch (DatabaseFailure e) {
      table.add(site.name(), "unreachable", "", String.valueOf(e.getMessage()));
    }
  }
}

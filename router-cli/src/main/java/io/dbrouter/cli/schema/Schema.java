package io.dbrouter.cli.schema;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.BaseCommand;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.cli.support.Finding;
import io.dbrouter.cli.support.Text;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.record.RecordTable;
import io.dbrouter.internal.schema.DdlStatement;
import io.dbrouter.internal.schema.SchemaCreator;
import io.dbrouter.internal.schema.Script;
import io.dbrouter.internal.sql.Dialect;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Turns DDL with logical names into that of every physical table. */
@Command(
    name = "schema",
    description = "Prints or applies the DDL of every physical table.",
    footer = {
      "%nExamples:",
      "  db-router schema --config application.yml > physical.sql",
      "  db-router schema --config application.yml --script add-column.sql --apply"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Schema extends BaseCommand {
  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = "The application's yml.")
  private Path file;

  @Option(
      names = "--script",
      paramLabel = "FILE",
      description =
          "A later change with logical names, such as ALTER TABLE, instead of db-router.schema.")
  private @Nullable Path change;

  @Option(names = "--apply", description = "Runs the DDL, and reports each table's result.")
  private boolean apply;

  @Override
  public Integer call() {
    ConfigFile yml = config(file);
    List<Endpoint> endpoints = Endpoint.allOf(yml);
    Dialect dialect = endpoints.get(0).dialect();
    Script script =
        change != null
            ? Scripts.inFile(change, yml, dialect)
            : Scripts.configured(yml, dialect)
                .orElseThrow(
                    () ->
                        new BadInput(
                            file + " sets no db-router.schema. Set it, or give --script."));
    String defaultName =
        requireNonNullElse(yml.settings().defaultDatabase(), endpoints.get(0).name());
    Predicate<Site> isShard = site -> site.number() <= yml.map().layout().dbCount();
    Function<Site, List<Script.Step>> steps =
        site -> script.steps(isShard.test(site), site.name().equals(defaultName));
    try (Sites sites = Sites.of(endpoints)) {
      if (apply) {
        return apply(script, sites, steps);
      }
      for (Site site : sites.all()) {
        out().println("-- " + site);
        // After a comment on the last line, the semicolon needs a line of its own.
        steps
            .apply(site)
            .forEach(
                step ->
                    out()
                        .println(
                            step.sql()
                                + (step.sql().matches("(?s).*(--|#)[^\\n]*") ? "\n;" : ";")));
        if (change == null && isShard.test(site) && yml.settings().recordTrust() != null) {
          out().println(RecordTable.DDL + ";");
        }
      }
      return ALL_WELL;
    }
  }

  private int apply(Script script, Sites sites, Function<Site, List<Script.Step>> steps) {
    sites.checkDistinct();
    for (Site site : sites.all()) {
      if (site.record().filter(stored -> stored.record().move() != null).isPresent()) {
        throw new Finding("Rows of " + site + " are being moved. Finish or abort the move first.");
      }
    }
    int failures = 0;
    for (Site site : sites.all()) {
      Map<String, Result> results = new LinkedHashMap<>();
      for (Script.Step step : steps.apply(site)) {
        results.compute(
            requireNonNullElse(step.name(), "(" + step.origin().place() + ")"),
            (table, earlier) ->
                earlier == null
                    ? run(script, step, site)
                    : earlier.failure() != null ? earlier : earlier.then(run(script, step, site)));
      }
      results.forEach(
          (table, result) -> out().println(Text.printable(site + "." + table + ": " + result)));
      failures +=
          (int) results.values().stream().filter(result -> result.failure() != null).count();
    }
    out()
        .println(
            failures == 0
                ? "No statement failed."
                : "It failed on "
                    + Text.count(failures, "table")
                    + ", whose later statements were left out. All other changes stay.");
    return failures == 0 ? ALL_WELL : FINDING;
  }

  private record Result(boolean changed, @Nullable String failure) {
    Result then(Result next) {
      return new Result(changed || next.changed, next.failure);
    }

    @Override
    public String toString() {
      return failure != null ? "FAILED: " + failure : changed ? "done" : "already there";
    }
  }

  private static Result run(Script script, Script.Step step, Site site) {
    DdlStatement.Kind kind = step.origin().kind();
    try {
      if (kind == DdlStatement.Kind.CREATES_TABLE || kind == DdlStatement.Kind.ADDS_NAMED) {
        return new Result(
            site.call(connection -> SchemaCreator.apply(script, step, site.name(), connection)),
            null);
      }
      site.execute(step.sql());
      return new Result(true, null);
    } catch (Misconfiguration e) {
      return new Result(false, e.problem().replaceAll("\\s+", " "));
    } catch (DatabaseFailure e) {
      return new Result(false, step.origin().place() + " on " + e.getMessage());
    }
  }
}

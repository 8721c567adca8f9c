package io.dbrouter.cli.lab;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.Shard;
import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.cli.support.KeyArgument;
import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import io.dbrouter.internal.topology.LogicalTable;
import io.dbrouter.internal.topology.Names;
import io.dbrouter.internal.topology.PeriodTable;
import io.dbrouter.internal.topology.Placement;
import io.dbrouter.internal.topology.Table;
import io.dbrouter.internal.topology.Topology;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints each key's shard. */
@Command(
    name = "locate",
    description = "Prints each key's database and table.",
    footer = {
      "%nExamples:",
      "  db-router locate alice 42 --layout 8x32",
      "  db-router locate alice --config application.yml --profile prod",
      "  db-router locate alice --config application.yml --table ledger --on 2026-12-24"
    })
public final class Locate extends LabCommand {
  @Parameters(
      paramLabel = "KEY",
      arity = "0..*",
      description = "The keys, exactly as the application has them.")
  private List<String> keys = new ArrayList<>();

  @Option(
      names = "--table",
      paramLabel = "NAME",
      description =
          "Prints the physical names of this table of the yml. One without a key takes no KEY.")
  private @Nullable String tableName;

  @Option(
      names = "--on",
      paramLabel = "YYYY-MM-DD",
      description = "The row's date, for a table by period. Default: today.")
  private @Nullable LocalDate day;

  private final TextTable found = new TextTable("key", "database", "table");

  @Override
  public Integer call() {
    if (tableName != null) {
      locateIn(requireConfig("--table"), tableName);
    } else if (day != null) {
      throw new BadInput("--on is for a table by period. Name that with --table.");
    } else {
      place(setup(null), UnaryOperator.identity());
    }
    found.print(out());
    return ALL_WELL;
  }

  private void locateIn(ConfigFile yml, String name) {
    Topology topology = yml.topology();
    LogicalTable table = topology.find(name);
    if (table == null) {
      throw new BadInput(
          yml.file()
              + " does not list "
              + Text.quoted(name)
              + ". Use one of "
              + topology.listed().stream().map(LogicalTable::name).toList()
              + ".");
    } else if (day != null
        && (!(table instanceof PeriodTable) || day.getYear() < 1 || day.getYear() > 9999)) {
      throw new BadInput(
          "--on takes a date of the years 1 to 9999, for a table by period. Correct it, or leave it out.");
    }
    if (table instanceof Table own) {
      place(fromConfig(yml, topology.groupOf(own)), own::physicalName);
    } else if (table instanceof PeriodTable timed) {
      String physical = timed.physicalName(requireNonNullElse(day, timed.period().today()));
      if (timed.column() == null) {
        listWithoutKey(List.of(yml.defaultDatabase()), physical);
      } else {
        place(fromConfig(yml, topology.groupOf(timed)), suffix -> physical);
      }
    } else {
      listWithoutKey(topology.databases(), table.name());
    }
  }

  private void listWithoutKey(List<String> databases, String physical) {
    if (!keys.isEmpty()) {
      throw new BadInput("No key places the rows of " + tableName + ". Leave the keys out.");
    }
    databases.forEach(database -> found.add("(none)", database, physical));
  }

  /** {@code naming} turns a suffix into what is printed. */
  private void place(Setup setup, UnaryOperator<String> naming) {
    if (keys.isEmpty()) {
      throw new BadInput(
          "A KEY is missing. Give one or more, as in: db-router locate alice --layout 8x32");
    } else if (setup.chosen().size() > 1) {
      throw new BadInput("locate takes one --hash. Use analyze to compare several.");
    }
    Placement placement = new Placement(setup.layout(), setup.hashes().get(0), setup.keyCase());
    Names names = setup.names().apply(setup.layout());
    for (String key : keys) {
      int slot = KeyArgument.slot(placement, KeyArgument.text(key));
      Shard shard = names.shard(setup.layout().database(slot), setup.layout().table(slot));
      found.add(key, shard.database(), naming.apply(shard.tableSuffix()));
    }
  }
}

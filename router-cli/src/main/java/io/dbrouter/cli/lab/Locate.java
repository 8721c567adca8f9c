package io.dbrouter.cli.lab;

import io.dbrouter.Shard;
import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.KeyArgument;
import io.dbrouter.cli.support.TextTable;
import io.dbrouter.internal.placement.Names;
import io.dbrouter.internal.placement.Placement;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints each key's shard. */
@Command(
    name = "locate",
    description = "Prints each key's database and table.",
    footer = {
      "%nExamples:",
      "  db-router locate alice 42 --layout 8x32",
      "  db-router locate alice --config application.yml --profile prod"
    })
public final class Locate extends LabCommand {
  @Parameters(
      paramLabel = "KEY",
      arity = "1..*",
      description = "The keys, exactly as the application has them.")
  private List<String> keys = new ArrayList<>();

  @Override
  public Integer call() {
    Setup setup = setup(null);
    if (setup.chosen().size() > 1) {
      throw new BadInput("locate takes one --hash. Use analyze to compare several.");
    }
    Placement placement = new Placement(setup.layout(), setup.hashes().get(0), setup.keyCase());
    Names names = setup.names().apply(setup.layout());
    TextTable table = new TextTable("key", "database", "table");
    for (String key : keys) {
      int slot = KeyArgument.slot(placement, KeyArgument.text(key));
      Shard shard = names.shard(setup.layout().database(slot), setup.layout().table(slot));
      table.add(key, shard.database(), shard.tableSuffix());
    }
    table.print(out());
    return ALL_WELL;
  }
}

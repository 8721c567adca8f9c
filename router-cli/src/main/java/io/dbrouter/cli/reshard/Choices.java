package io.dbrouter.cli.reshard;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What the operator permits, for plan and run alike. */
final class Choices {
  @Option(
      names = "--renumber",
      paramLabel = "TABLE",
      split = ",",
      description =
          "Gives this table's moved rows new ids. Only if nothing refers to them, in or outside the databases.")
  List<String> renumber = new ArrayList<>();

  @Option(
      names = "--writers-stopped",
      description =
          "Says that no application writes. Needed where layout records cannot hold them off.")
  boolean writersStopped;

  @Option(
      names = "--many-strays",
      description = "Goes on although much of a table does not lie where the old yml says.")
  boolean manyStrays;

  boolean renumbers(TableMove table) {
    return renumber.stream().anyMatch(table.listedName()::equalsIgnoreCase);
  }
}

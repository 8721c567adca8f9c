package io.dbrouter.cli.reshard;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.cli.support.BadInput;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that write many rows. */
final class Pace {
  @Option(
      names = "--throttle",
      paramLabel = "ROWS",
      description = "Copies and deletes at most so many rows a second.")
  private @Nullable Long rowsPerSecond;

  /** 0 for no limit. */
  long rowsPerSecond() {
    if (rowsPerSecond != null && rowsPerSecond < 1) {
      throw new BadInput("--throttle is " + rowsPerSecond + ". Give 1 or more, or leave it out.");
    }
    return requireNonNullElse(rowsPerSecond, 0L);
  }
}

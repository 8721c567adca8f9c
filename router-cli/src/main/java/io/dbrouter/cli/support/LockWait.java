package io.dbrouter.cli.support;

import java.time.Duration;
import picocli.CommandLine.Option;

/** The option of the commands that wait for other transactions. */
public final class LockWait {
  @Option(
      names = "--lock-wait",
      paramLabel = "SECONDS",
      description = "Waits at most so long for the open transactions on a table. Default: 30.")
  private int seconds = 30;

  public Duration patience() {
    if (seconds < 1 || seconds > Duration.ofDays(1).toSeconds()) {
      throw new BadInput("--lock-wait is " + seconds + ". Give 1 to 86400, or leave it out.");
    }
    return Duration.ofSeconds(seconds);
  }
}

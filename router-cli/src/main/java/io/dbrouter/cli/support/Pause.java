package io.dbrouter.cli.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Waits. */
public final class Pause {
  private Pause() {}

  public static void of(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Finding("The command was interrupted. Run it again to go on.");
    }
  }
}

package io.dbrouter.cli.reshard;

import io.dbrouter.cli.support.Pause;
import io.dbrouter.cli.support.Progress;
import java.time.Duration;

/** Shows progress, and keeps to a number of rows a second. */
final class Throttle implements AutoCloseable {
  private static final long SHORTEST_PAUSE = Duration.ofMillis(20).toNanos();

  private final Progress progress;
  private final long nanosPerRow;
  private long due = System.nanoTime();

  /** A rate of 0 sets no limit. */
  Throttle(long rowsPerSecond, Progress progress) {
    this.progress = progress;
    this.nanosPerRow = rowsPerSecond == 0 ? 0 : Duration.ofSeconds(1).toNanos() / rowsPerSecond;
  }

  void row() {
    progress.advance();
    long now = System.nanoTime();
    due = Math.max(due, now - SHORTEST_PAUSE) + nanosPerRow; // a stall earns no burst
    if (due - now > SHORTEST_PAUSE) {
      Pause.of(Duration.ofNanos(due - now));
    }
  }

  @Override
  public void close() {
    progress.close();
  }
}

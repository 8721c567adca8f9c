package io.dbrouter.cli.support;

import java.io.PrintWriter;
import java.time.Duration;

/** Counts work, and shows it: in place on a terminal, and as a rare line in a log. */
public final class Progress implements AutoCloseable {
  private final boolean terminal = isTerminal();
  private final long pause = Duration.ofMillis(terminal ? 200 : 5_000).toNanos();
  private final PrintWriter err;
  private final String what;
  private long done;
  private long shownAt = System.nanoTime();
  private int width;

  /** {@code what} follows the count, as in "keys read". */
  public Progress(PrintWriter err, String what) {
    this.err = err;
    this.what = what;
  }

  @SuppressWarnings("SystemConsoleNull") // Console.isTerminal is newer than Java 17
  public static boolean isTerminal() {
    return System.console() != null;
  }

  public void advance() {
    if (++done % 256 == 0 && System.nanoTime() - shownAt > pause) {
      String line = Text.count(done) + " " + what;
      err.print(terminal ? "\r" + line : line + System.lineSeparator());
      err.flush();
      shownAt = System.nanoTime();
      width = line.length();
    }
  }

  @Override
  public void close() {
    if (terminal && width > 0) {
      err.print("\r" + " ".repeat(width) + "\r");
      err.flush();
    }
  }
}

package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.Text;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;

/** Stops a row that has no end, such as one with an open quote, before it fills the heap. */
final class RowLimit extends FilterReader {
  static final int MOST_CHARACTERS = 1_000_000;

  private long sinceRow;

  RowLimit(Reader in) {
    super(in);
  }

  void rowEnded() {
    sinceRow = 0;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    if (sinceRow > MOST_CHARACTERS) {
      throw new IOException(
          "a row has over "
              + Text.count(MOST_CHARACTERS)
              + " characters. Look for a quote that is never closed");
    }
    int count = super.read(buffer, offset, length);
    sinceRow += Math.max(count, 0);
    return count;
  }
}

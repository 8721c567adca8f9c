package io.dbrouter.cli.lab;

import io.dbrouter.internal.topology.Layout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** How many of something each table of a layout has. */
final class Counts {
  private final long[] bySlot;

  Counts(Layout layout) {
    this.bySlot = new long[layout.slots()];
  }

  void add(int slot) {
    bySlot[slot]++;
  }

  long at(int slot) {
    return bySlot[slot];
  }

  long total() {
    return LongStream.of(bySlot).sum();
  }

  long least() {
    return LongStream.of(bySlot).min().orElseThrow();
  }

  long most() {
    return LongStream.of(bySlot).max().orElseThrow();
  }

  long empty() {
    return LongStream.of(bySlot).filter(count -> count == 0).count();
  }

  double mean() {
    return (double) total() / bySlot.length;
  }

  /** Near 1 for a spread that is as even as chance makes it. A lone table has 0. */
  double chiSquaredPerDf() {
    double mean = mean();
    return LongStream.of(bySlot).mapToDouble(count -> (count - mean) * (count - mean) / mean).sum()
        / Math.max(1, bySlot.length - 1);
  }

  List<long[]> byDatabase(Layout layout) {
    return IntStream.range(0, layout.dbCount())
        .mapToObj(i -> Arrays.copyOfRange(bySlot, i * layout.tbCount(), (i + 1) * layout.tbCount()))
        .toList();
  }
}

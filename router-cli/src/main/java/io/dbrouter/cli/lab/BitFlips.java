package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.KeyArgument;
import io.dbrouter.cli.support.Progress;
import io.dbrouter.internal.topology.Placement;
import java.util.DoubleSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How often each bit of the slot flips when one bit of a random key does. */
final class BitFlips {
  static final int KEY_LENGTH = 8;

  /** The eighth would turn a character into two bytes of UTF-8. */
  static final int BITS_PER_CHARACTER = 7;

  static final int INPUT_BITS = KEY_LENGTH * BITS_PER_CHARACTER;

  private final int trials;
  private final int[][] flips;

  BitFlips(Placement placement, int trials, Progress progress) {
    this.trials = trials;
    this.flips = new int[Integer.numberOfTrailingZeros(placement.layout().slots())][INPUT_BITS];
    SplittableRandom random = new SplittableRandom(1);
    for (int trial = 0; trial < trials; trial++) {
      flipEachBit(
          placement,
          new String(random.ints(KEY_LENGTH, 0, 1 << BITS_PER_CHARACTER).toArray(), 0, KEY_LENGTH));
      progress.advance();
    }
  }

  private void flipEachBit(Placement placement, String key) {
    int slot = KeyArgument.slot(placement, key);
    for (int in = 0; in < INPUT_BITS; in++) {
      char[] flipped = key.toCharArray();
      flipped[in / BITS_PER_CHARACTER] ^= (char) (1 << (in % BITS_PER_CHARACTER));
      int difference = slot ^ KeyArgument.slot(placement, new String(flipped));
      for (int out = 0; out < flips.length; out++) {
        flips[out][in] += (difference >> out) & 1;
      }
    }
  }

  int slotBits() {
    return flips.length;
  }

  double share(int slotBit, int inputBit) {
    return (double) flips[slotBit][inputBit] / trials;
  }

  /** Of every pair of bits, the distance of its share from one half. */
  DoubleSummaryStatistics distances() {
    return Stream.of(flips)
        .flatMapToInt(IntStream::of)
        .mapToDouble(count -> Math.abs((double) count / trials - 0.5))
        .summaryStatistics();
  }

  /** Five standard deviations, which chance alone exceeds in under one test of a thousand. */
  static double noise(int trials) {
    return 5 * 0.5 / Math.sqrt(trials);
  }

  boolean passes() {
    return distances().getMax() <= noise(trials);
  }
}

package io.dbrouter.internal.topology;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where the Fibonacci hash's multiplier comes from. */
class GoldenRatioTest {
  /** The last Fibonacci number that fits a long. */
  private static final int LAST = 92;

  private static long byLoop(int n) {
    long current = 0;
    long previous = 1;
    for (int i = 0; i < n; i++) {
      current += previous;
      previous = current - previous;
    }
    return current;
  }

  /** Halves n at each step, since the textbook recursion would take years at 92. */
  private static long byRecursion(int n) {
    if (n <= 2) {
      return n == 0 ? 0 : 1;
    }
    long a = byRecursion(n / 2);
    long b = byRecursion(n / 2 + 1);
    return n % 2 == 0 ? a * (2 * b - a) : a * a + b * b;
  }

  private static long byBinet(int n) {
    double root = Math.sqrt(5);
    return Math.round(StrictMath.pow((1 + root) / 2, n) / root);
  }

  @Test
  void theThreeAgreeUntilADoubleRunsOutOfDigits() {
    assertThat(byLoop(LAST)).isEqualTo(7_540_113_804_746_346_429L);
    assertThat(IntStream.rangeClosed(0, LAST)).allMatch(n -> byLoop(n) == byRecursion(n));
    assertThat(IntStream.rangeClosed(0, LAST).filter(n -> byLoop(n) != byBinet(n)).findFirst())
        .hasValue(71);
  }

  @Test
  void theMultiplierIsWhatTheGoldenSectionLeavesOf32Bits() {
    for (IntToLongFunction fibonacci :
        List.<IntToLongFunction>of(
            GoldenRatioTest::byLoop, GoldenRatioTest::byRecursion, GoldenRatioTest::byBinet)) {
      long section = (fibonacci.applyAsLong(40) << 32) / fibonacci.applyAsLong(41);

      assertThat(section).isEqualTo(0x9E3779B9L);
      assertThat((1L << 32) - section).isEqualTo(Hashes.FIBONACCI_MULTIPLIER);
    }
  }
}

package io.dbrouter.internal.exec;

import io.dbrouter.internal.sql.Dialect;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Divides a sum by a count to the digits that each database gives an AVG. */
final class Averages {
  private static final int POSTGRESQL_DIGITS = 16;
  private static final int MYSQL_WORD_DIGITS = 9;

  private Averages() {}

  /** {@code scale} is that of the AVG column, as its metadata has it. */
  static BigDecimal of(BigDecimal sum, BigDecimal count, int scale, Dialect dialect) {
    return switch (dialect) {
      case H2 -> sum.divide(count, scale, RoundingMode.HALF_DOWN);
      // MySQL divides in whole words, so at the end of one it has no further digit to round by.
      case MYSQL ->
          sum.divide(
              count,
              scale,
              scale % MYSQL_WORD_DIGITS == 0 ? RoundingMode.DOWN : RoundingMode.HALF_UP);
      case POSTGRESQL -> sum.divide(count, postgresScale(sum.abs(), count), RoundingMode.HALF_UP);
    };
  }

  /** At least 16 significant digits, estimated from the operands' leading digits in base 10,000. */
  private static int postgresScale(BigDecimal sum, BigDecimal count) {
    int quotientWeight =
        weight(sum) - weight(count) - (leadingDigit(sum) <= leadingDigit(count) ? 1 : 0);
    return Math.min(
        1_000, Math.max(POSTGRESQL_DIGITS - 4 * quotientWeight, Math.max(sum.scale(), 0)));
  }

  private static int weight(BigDecimal number) {
    return number.signum() == 0 ? 0 : Math.floorDiv(number.precision() - number.scale() - 1, 4);
  }

  private static int leadingDigit(BigDecimal number) {
    return number.movePointLeft(4 * weight(number)).intValue();
  }
}

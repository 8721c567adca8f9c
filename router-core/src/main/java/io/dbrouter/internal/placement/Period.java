package io.dbrouter.internal.placement;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How a table is cut by time.
 *
 * @param zone in which a period begins, for a column that stores instants; else null
 * @param back how many periods before the present one may still get a table
 */
public record Period(String column, Unit unit, @Nullable ZoneId zone, int back) {
  /** The length of a period. */
  public enum Unit {
    DAY,
    MONTH,
    YEAR
  }
}

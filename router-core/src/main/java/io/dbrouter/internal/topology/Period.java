package io.dbrouter.internal.topology;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * How a table is cut by time. A period is named by its first day, or by its suffix. Suffixes sort
 * as their periods do.
 *
 * @param zone in which a period begins, for a column that stores instants; else null
 * @param back how many periods before the present one may still get a table
 */
public record Period(String column, Unit unit, @Nullable ZoneId zone, int back) {
  /** How many periods after the present one get their tables before a row needs them. */
  public static final int AHEAD = 1;

  /** The length of a period. */
  public enum Unit {
    DAY(ChronoUnit.DAYS, 8),
    MONTH(ChronoUnit.MONTHS, 6),
    YEAR(ChronoUnit.YEARS, 4);

    private final ChronoUnit length;
    private final int digits;

    Unit(ChronoUnit length, int digits) {
      this.length = length;
      this.digits = digits;
    }

    public int defaultBack() {
      return this == DAY ? 366 : 12;
    }
  }

  /** The first day of the period that holds {@code day}. */
  public LocalDate start(LocalDate day) {
    return switch (unit) {
      case DAY -> day;
      case MONTH -> day.withDayOfMonth(1);
      case YEAR -> day.withDayOfYear(1);
    };
  }

  /** The first day of the period that comes so many after that of {@code day}. */
  public LocalDate plus(LocalDate day, int periods) {
    return start(day).plus(periods, unit.length);
  }

  /** Of the period that holds {@code day}, which must lie in the years 0 to 9999. */
  public String suffix(LocalDate day) {
    int digits = day.getYear() * 10_000 + day.getMonthValue() * 100 + day.getDayOfMonth();
    return "_" + Integer.toString(100_000_000 + digits).substring(1, 1 + unit.digits);
  }

  /** The first day of the period with this suffix; null if no period has it. */
  public @Nullable LocalDate parse(String suffix) {
    if (suffix.length() != 1 + unit.digits
        || suffix.charAt(0) != '_'
        || !suffix.chars().skip(1).allMatch(c -> c >= '0' && c <= '9')) {
      return null;
    }
    int digits = Integer.parseInt((suffix + "0101").substring(1, 9));
    try {
      return LocalDate.of(digits / 10_000, digits / 100 % 100, digits % 100);
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }

  /** The date in the configured zone, or else in the JVM's. It never places a row. */
  public LocalDate today() {
    return LocalDate.now(zone == null ? ZoneId.systemDefault() : zone);
  }

  /** Whether a row may cause this period's table to be created. A wrong date must not. */
  public boolean mayGetTable(LocalDate period) {
    LocalDate today = today();
    return !period.isBefore(plus(today, -back)) && !period.isAfter(plus(today, unit.defaultBack()));
  }
}

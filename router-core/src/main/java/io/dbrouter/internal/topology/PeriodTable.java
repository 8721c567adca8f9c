package io.dbrouter.internal.topology;

import java.time.LocalDate;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table with one physical table for each period of time.
 *
 * @param column the key that chooses the database; null if it lives in the default database
 * @param also other columns that hash to the same shard as the key
 * @param group whose databases the key chooses among
 */
public record PeriodTable(
    String name, Period period, @Nullable String column, List<String> also, String group)
    implements LogicalTable {

  /** The table as its group sees each period of it: one table in each database. */
  public Table inOnePeriod() {
    return new Table(name, column, false, also);
  }

  /** The table of the period that holds {@code day}. */
  public String physicalName(LocalDate day) {
    return name + period.suffix(day);
  }

  /** The first day of the period whose table has this name, in any letter case; else null. */
  public @Nullable LocalDate periodOf(String physicalName) {
    return physicalName.regionMatches(true, 0, name, 0, name.length())
        ? period.parse(physicalName.substring(name.length()))
        : null;
  }
}

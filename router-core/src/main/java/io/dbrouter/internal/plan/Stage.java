package io.dbrouter.internal.plan;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rows that go from the shards into one temporary table.
 *
 * @param what for messages
 * @param gathers whether its rows grow with the tables rather than with the answer
 * @param sample a query of its columns, which gives no row
 * @param lookups what earlier stages tell of the rows that it needs
 * @param joined its columns that the last query compares with other tables'
 */
public record Stage(
    String table,
    String what,
    boolean gathers,
    Plan.Part sample,
    List<Lookup> lookups,
    Parts parts,
    List<String> joined,
    List<String> primaryKey) {

  /** A row is needed only if its column equals one in an earlier stage. Names are in lower case. */
  public record Lookup(String column, String stage, String stageColumn) {}

  /**
   * One value of such a column.
   *
   * @param text null if it cannot be read as a key
   */
  public record Value(String literal, @Nullable String text) {}

  /** Makes the queries. */
  public interface Parts {
    /** A lookup whose values are too many, or of another type, is left out of the map. */
    List<Plan.Part> with(Map<Lookup, List<Value>> known) throws SQLException;
  }
}

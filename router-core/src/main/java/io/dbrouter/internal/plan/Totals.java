package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Dialect;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the SQL that makes an aggregate of all rows from the shards' own. */
final class Totals {
  private static final Set<String> FLOATING = Set.of("FLOAT8", "DOUBLE", "DOUBLE PRECISION");

  private Totals() {}

  /**
   * The result has the type that the aggregate has on one table.
   *
   * @param column the staged column of the shards' own aggregate; an average's sum and count follow
   * @param own that column, if a database has described it
   */
  static String of(Dialect dialect, String aggregate, int column, Inspector.@Nullable Column own) {
    String type = own == null ? "" : own.type();
    String sum = "SUM(" + Staging.column(column) + ")";
    String whole = dialect == Dialect.MYSQL ? "SIGNED" : "BIGINT";
    if (Functions.REPEATABLE.contains(aggregate)) {
      return aggregate + "(" + Staging.column(column) + ")";
    } else if (aggregate.equals("COUNT")) {
      return "CAST(COALESCE(" + sum + ", 0) AS " + whole + ")";
    } else if (aggregate.equals("SUM")) {
      boolean widens =
          type.equals("INT8") || (dialect == Dialect.H2 && type.matches("BIGINT|DOUBLE.*"));
      return widens ? "CAST(" + sum + " AS " + type + ")" : sum;
    }
    String total = "SUM(" + Staging.column(column + 1) + ")";
    String count = "NULLIF(SUM(" + Staging.column(column + 2) + "), 0)";
    if (dialect == Dialect.POSTGRESQL && FLOATING.contains(type)) {
      // PostgreSQL sums a real with fewer digits than it averages one.
      total = "SUM(" + Staging.column(column) + " * " + Staging.column(column + 2) + ")";
    } else if (dialect == Dialect.H2 && FLOATING.contains(type)) {
      return "(CAST(" + total + " AS DOUBLE) / CAST(" + count + " AS DOUBLE))";
    } else if (own != null && type.equals("DECFLOAT")) {
      return "CAST(" + total + " / " + count + " AS DECFLOAT(" + own.precision() + "))";
    } else if (dialect == Dialect.H2 && own != null && type.equals("NUMERIC")) {
      // H2 rounds the half of an average down, and that of a cast up.
      return "CAST((CAST(%1$s AS NUMERIC(500, 100)) / %2$s - SIGN(%1$s) * 0.%3$s1) AS NUMERIC(400, %4$s))"
          .formatted(total, count, "0".repeat(own.scale() + 40), own.scale());
    }
    return "(" + total + " / " + count + ")";
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Averages;
import io.dbrouter.internal.dialect.Dialect;
import org.jspecify.annotations.Nullable;

/** Writes the SQL that makes an aggregate of all rows from the shards' own. */
final class Totals {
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
    if (Functions.REPEATABLE.contains(aggregate)) {
      return aggregate + "(" + Staging.column(column) + ")";
    } else if (aggregate.equals("COUNT")) {
      return "CAST(COALESCE(" + sum + ", 0) AS " + dialect.spelling().countType() + ")";
    } else if (aggregate.equals("SUM")) {
      return dialect.spelling().widensSum(type) ? "CAST(" + sum + " AS " + type + ")" : sum;
    }

    Averages shards =
        new Averages(
            Staging.column(column), Staging.column(column + 1), Staging.column(column + 2));
    if (own != null && type.equals("DECFLOAT")) {
      return "CAST(%s / %s AS DECFLOAT(%s))"
          .formatted(shards.total(), shards.rows(), own.precision());
    }
    return dialect.spelling().average(shards, type, own == null ? 0 : own.scale());
  }
}

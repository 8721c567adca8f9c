package io.dbrouter.internal.span;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.jdbc.Proxies;
import io.dbrouter.internal.sql.Merge;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;

/** The columns that every shard's result has: the user's, then the hidden ones. */
record Columns(ResultSetMetaData all, int visible, Ordering ordering) {
  static Columns of(ResultSet first, Merge merge, Ordering ordering) throws SQLException {
    ResultSetMetaData all = first.getMetaData();
    return new Columns(all, all.getColumnCount() - merge.hiddenColumns(), ordering);
  }

  /** The term's column, counted from 1. */
  int of(Merge.Term term) {
    return visible + 1 + term.hidden();
  }

  /** Columns are read by position, so a * must stand for the same ones everywhere. */
  void checkAlike(ResultSet other, Part part) throws SQLException {
    ResultSetMetaData own = other.getMetaData();
    boolean alike = own.getColumnCount() == all.getColumnCount();
    for (int i = 1; alike && i <= visible; i++) {
      // PostgreSQL's and MySQL's labels are as written; H2's of an expression hold the table's
      // name.
      alike =
          withoutDigits(own.getColumnLabel(i))
                  .equalsIgnoreCase(withoutDigits(all.getColumnLabel(i)))
              && (own.getColumnLabel(i).equalsIgnoreCase(all.getColumnLabel(i))
                  || own.getColumnLabel(i).contains("."));
    }
    if (!alike) {
      throw new Refusal(
          Refusal.Reason.UNMERGEABLE,
          part
              + " has other columns than the first shard, or has them in another order. Name the columns, or make the tables alike.");
    }
  }

  private static String withoutDigits(String label) {
    return label.indexOf('.') < 0 ? label : label.replaceAll("\\d", "");
  }

  /** What MyBatis sees. */
  ResultSetMetaData shown() {
    return Proxies.of(
        ResultSetMetaData.class,
        (method, args) ->
            method.getName().equals("getColumnCount")
                ? (Object) visible
                : Proxies.forward(all, method, args));
  }
}

package io.dbrouter.internal.plan;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Asks a database about a query's columns, with the call's own parameters. */
public interface Inspector {
  /** A plan that is only printed is MySQL's. */
  default boolean isMariaDb() {
    return false;
  }

  /** Knows nothing, for a plan that is only printed. */
  Inspector NONE =
      new Inspector() {
        @Override
        public Shape shape(Plan.Part emptyQuery) {
          return new Shape(List.of(), false);
        }

        @Override
        public List<String> primaryKey(int database, String table) {
          return List.of();
        }

        @Override
        public Optional<String> value(StagedQuery subquery) {
          return Optional.of("<its value>");
        }
      };

  /** {@code type} is the database's name for it, in upper case. */
  record Column(String label, String type, int precision, int scale) {}

  /**
   * What a query gives over no rows.
   *
   * @param hasRow true only if it has an aggregate and no GROUP BY
   */
  record Shape(List<Column> columns, boolean hasRow) {
    List<String> labels() {
      return columns.stream().map(Column::label).toList();
    }
  }

  Shape shape(Plan.Part emptyQuery) throws SQLException;

  /** Runs a subquery. Empty unless it gives one value, and a literal compares just as that does. */
  Optional<String> value(StagedQuery subquery) throws SQLException;

  /** On PostgreSQL, the columns of a table as SQL spells it. */
  List<String> primaryKey(int database, String table) throws SQLException;
}

package io.dbrouter.internal.span;

import static java.util.Objects.requireNonNull;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Runs the parts of one write, or of a batch of them, and commits once all have succeeded. */
final class SpanWrite {
  /** One call, cut up. */
  record Cut(Spanner.Call call, List<Part> parts) {}

  private final Spanner spanner;
  private final List<Cut> cuts;
  private final IdentityHashMap<Part, PreparedStatement> statements = new IdentityHashMap<>();

  SpanWrite(Spanner spanner, List<Cut> cuts) {
    this.spanner = spanner;
    this.cuts = cuts;
  }

  List<Part> parts() {
    return cuts.stream().flatMap(cut -> cut.parts().stream()).toList();
  }

  /** Returns each call's count. */
  int[] run(Execution execution) throws SQLException {
    for (Cut cut : cuts) {
      for (Part part : cut.parts()) {
        spanner.guard(cut.call(), part, execution.connection(part));
      }
    }
    int[] counts = new int[cuts.size()];
    for (int i = 0; i < counts.length; i++) {
      for (Part part : cuts.get(i).parts()) {
        counts[i] = (int) Math.min(Integer.MAX_VALUE, (long) counts[i] + write(execution, part));
      }
    }
    execution.commit();
    return counts;
  }

  private int write(Execution execution, Part part) throws SQLException {
    long start = spanner.traffic.now();
    try {
      PreparedStatement statement = execution.prepare(part, part.physical(), false);
      statements.put(part, statement);
      return statement.executeUpdate();
    } catch (SQLException e) {
      throw part.named(e);
    } finally {
      spanner.traffic.ran(part.route().database(), part.route().table(), start);
    }
  }

  /** The parts' keys, in the order of the caller's rows. They end where a part has too few. */
  ResultSet generatedKeys(Execution execution) throws SQLException {
    List<ResultSet> byRow = new ArrayList<>();
    for (Cut cut : cuts) {
      Map<Integer, ResultSet> byItem = new TreeMap<>();
      for (Part part : cut.parts()) {
        ResultSet keys = requireNonNull(statements.get(part)).getGeneratedKeys();
        part.items().forEach(item -> byItem.put(item, keys));
      }
      byRow.addAll(byItem.values());
    }
    Part first = parts().get(0);
    ResultSet model =
        byRow.isEmpty() ? requireNonNull(statements.get(first)).getGeneratedKeys() : byRow.get(0);
    Rows rows =
        new Rows() {
          private int row = -1;

          @Override
          public boolean next() throws SQLException {
            return ++row < byRow.size() && byRow.get(row).next();
          }

          @Override
          public Object source(int column) {
            return byRow.get(row);
          }
        };
    return MergedResult.of(
        rows,
        model,
        new Columns(
            model.getMetaData(),
            model.getMetaData().getColumnCount(),
            false,
            spanner.ordering(first.database(), execution.connection(first))),
        () -> {});
  }
}

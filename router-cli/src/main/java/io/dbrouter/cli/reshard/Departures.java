package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.joining;

import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.db.Flavor;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Placing;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the rows that leave a table. */
final class Departures {
  /** Sees one such row: the values of the table's stored columns, and of its primary key. */
  interface Visitor {
    void visit(Place home, @Nullable Object[] values, @Nullable Object[] id);
  }

  private Departures() {}

  /** Returns the rows' digest. {@code ordered} reads them by primary key. */
  static Digest scan(Placing to, Place source, boolean ordered, Visitor visitor) {
    Flavor flavor = source.site().flavor();
    List<Column> stored = source.shape().stored();
    List<Column> id = source.shape().primaryKey();
    // The primary key is among the stored columns, unless it is generated.
    List<Column> columns = Stream.concat(stored.stream(), id.stream()).distinct().toList();
    int[] idPositions = id.stream().mapToInt(columns::indexOf).toArray();
    Digest digest = new Digest(stored.size());
    String order =
        id.stream()
            .map(column -> source.shape().sql() + "." + flavor.quote(column.name()))
            .collect(joining(", ", " ORDER BY ", ""));
    to.scan(
        source,
        selected(source, columns),
        ordered && !id.isEmpty() ? order : "",
        (key, row) -> {
          Place home = to.home(key);
          if (home != null && !home.equals(source)) {
            var all = read(row, Placing.FIRST_EXTRA, flavor, columns);
            var values = Arrays.copyOf(all, stored.size());
            digest.add(values);
            visitor.visit(
                home,
                values,
                IntStream.of(idPositions).mapToObj(position -> all[position]).toArray());
          }
        });
    return digest;
  }

  static List<String> selected(Place place, List<Column> columns) {
    Flavor flavor = place.site().flavor();
    return columns.stream()
        .map(column -> flavor.selected(flavor.quote(column.name()), column))
        .toList();
  }

  static @Nullable Object[] read(ResultSet row, int first, Flavor flavor, List<Column> columns)
      throws SQLException {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = flavor.read(row, first + i, columns.get(i));
    }
    return values;
  }
}

package io.dbrouter.cli.reshard;

import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.db.Flavor;
import io.dbrouter.cli.schema.Place;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a row and its copy are compared by: for each column, a text that the server derives from the
 * stored value. It does not take the way of the copied values, so it shows what that way changes.
 */
record Fingerprints(Flavor flavor, List<Column> columns) {
  static Fingerprints of(Place place) {
    Flavor flavor = place.site().flavor();
    return new Fingerprints(flavor, flavor.compared(place.shape()));
  }

  List<String> selected() {
    return columns.stream()
        .map(column -> flavor.fingerprint(flavor.quote(column.name()), column))
        .toList();
  }

  @Nullable Object[] read(ResultSet row, int first) throws SQLException {
    @Nullable Object[] prints = new Object[columns.size()];
    for (int i = 0; i < prints.length; i++) {
      prints[i] = row.getString(first + i);
    }
    return prints;
  }

  Digest newDigest() {
    return new Digest(columns.size());
  }
}

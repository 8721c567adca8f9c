package io.dbrouter.cli.schema;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.db.Site;
import io.dbrouter.internal.connection.StoredKeys;
import io.dbrouter.internal.placement.Coverage;
import io.dbrouter.internal.placement.Placement;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A logical table's physical tables in one layout, and which of them a key belongs in. */
public record Placing(Table table, Placement placement, List<Place> places) {
  /** Sees the rows of a scan. The extra columns start at {@link #FIRST_EXTRA}. */
  public interface Visitor {
    void visit(@Nullable String key, ResultSet row) throws SQLException;
  }

  public static final int FIRST_EXTRA = 2;

  public static Placing of(Table table, ShardMap map, List<Site> sites) {
    List<String> suffixes = table.split() ? map.names().suffixes() : List.of("");
    return new Placing(
        table,
        map.placement(),
        sites.stream()
            .limit(map.layout().dbCount())
            .flatMap(
                site ->
                    suffixes.stream()
                        .map(suffix -> new Place(site, Tables.fold(table.physicalName(suffix)))))
            .toList());
  }

  public boolean hasKey() {
    return table.column() != null;
  }

  /** Null for a key that is missing, or that the hash does not take. */
  public @Nullable Place home(@Nullable String key) {
    int slot = key == null ? -1 : Coverage.slotIfAccepted(placement, key);
    return slot < 0 ? null : places.get(table.split() ? slot : placement.layout().database(slot));
  }

  public String keySql(Place place) {
    return place.sql(requireNonNull(table.column()));
  }

  /** Why the keys of a table that exists cannot be read, if they cannot. */
  public Optional<String> keyFlaw(Place place) {
    Optional<Column> column = place.shape().column(requireNonNull(table.column()));
    if (column.isEmpty()) {
      return Optional.of(
          place
              + " has no column "
              + table.column()
              + ". Correct db-router.tables."
              + table.name()
              + ".column.");
    }
    boolean readable =
        place
            .site()
            .call(
                connection -> {
                  try (Statement statement = connection.createStatement();
                      ResultSet none =
                          statement.executeQuery(
                              "SELECT "
                                  + keySql(place)
                                  + " FROM "
                                  + place.shape().sql()
                                  + " WHERE 1 = 0")) {
                    return StoredKeys.of(none.getMetaData(), 1).isPresent();
                  }
                });
    return readable
        ? Optional.empty()
        : Optional.of(
            "The key column "
                + table.name()
                + "."
                + table.column()
                + " is "
                + column.get().type()
                + ", which does not tell how the application spells a key. Store the key as text, a whole number or a UUID.");
  }

  /** Streams a table's rows. {@code tail} follows the table's name, as an ORDER BY does. */
  public void scan(Place place, List<String> extras, String tail, Visitor visitor) {
    String columns =
        Stream.concat(Stream.of(keySql(place)), extras.stream()).collect(joining(", "));
    place.site().stream(
        "SELECT " + columns + " FROM " + place.shape().sql() + tail,
        rows -> {
          StoredKeys keys = StoredKeys.of(rows.getMetaData(), 1).orElseThrow();
          while (rows.next()) {
            visitor.visit(keys.read(rows), rows);
          }
        });
  }
}

package io.dbrouter.cli.schema;

import static java.util.stream.Collectors.joining;

import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.db.Flavor;
import io.dbrouter.cli.db.Reference;
import io.dbrouter.cli.db.RowBatch;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.support.Finding;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows in which a copy differs from its model, and the steps that end that. They belong to the
 * open transaction of the copy's database. A copy that is not empty has its ids in the heap.
 */
final class CopyDifference {
  private final Place copy;
  private final Place model;
  private final Runnable onRow;
  private final Site site;
  private final List<Column> stored;
  private final List<Column> id;
  private final Fingerprints fingerprints;

  /** Each row's hash, by its id. */
  private final Map<List<Object>, Long> present = new HashMap<>();

  private final Set<List<Object>> extra = new HashSet<>();
  private long changedRows;

  @SuppressWarnings("ArrayRecordComponent") // none is compared
  private record Row(List<Object> id, @Nullable Object[] values, long hash) {}

  CopyDifference(Place copy, Place model, Runnable onRow) {
    this.copy = copy;
    this.model = model;
    this.onRow = onRow;
    this.site = copy.site();
    this.stored = copy.shape().stored();
    this.id = copy.shape().primaryKey();
    this.fingerprints = Fingerprints.of(copy);
    if (id.isEmpty()) {
      empty();
      return;
    }
    scan(copy, row -> present.put(row.id(), row.hash()));
    extra.addAll(present.keySet());
    if (!extra.isEmpty()) {
      scan(model, row -> extra.remove(row.id()));
    }
  }

  /** Without a primary key, no row can be told from another. */
  private void empty() {
    if (copy.hasRows() && !references().isEmpty()) {
      throw new Finding(copy + " has no primary key, and other tables refer to it. Add one.");
    }
    site.execute("DELETE FROM " + copy.shape().sql());
  }

  private void scan(Place place, Consumer<Row> visitor) {
    List<Column> columns = Stream.concat(stored.stream(), id.stream()).toList();
    // The two may spell a column's name in another case.
    List<Column> own =
        columns.stream().map(column -> place.shape().column(column.name()).orElseThrow()).toList();
    String selected =
        Stream.concat(place.selected(own).stream(), Fingerprints.of(place).selected().stream())
            .collect(joining(", "));
    place.site().stream(
        "SELECT " + selected + " FROM " + place.shape().sql(),
        rows -> {
          while (rows.next()) {
            var all = place.site().flavor().read(rows, 1, own);
            visitor.accept(
                new Row(
                    comparable(all, IntStream.range(stored.size(), all.length)),
                    Arrays.copyOf(all, stored.size()),
                    Digest.hashRow(fingerprints.read(rows, 1 + all.length))));
          }
        });
  }

  private static List<Object> comparable(@Nullable Object[] values, IntStream positions) {
    return positions
        .mapToObj(i -> values[i] instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : values[i])
        .toList();
  }

  private static @Nullable Object[] values(List<Object> id) {
    return id.stream()
        .map(part -> part instanceof ByteBuffer bytes ? bytes.array() : part)
        .toArray();
  }

  private List<Reference> references() {
    return site.catalog().references().stream()
        .filter(reference -> reference.parent().name().equals(copy.name()))
        .toList();
  }

  void deleteUnreferenced() {
    RowBatch batch = RowBatch.deleting(site, copy.shape().sql(), id);
    for (boolean freed = true; freed; ) {
      List<List<Object>> free = extra.stream().filter(row -> referrer(row).isEmpty()).toList();
      for (List<Object> row : free) {
        batch.add(values(row));
        extra.remove(row);
        count();
      }
      batch.flush();
      freed = !free.isEmpty();
    }
  }

  private Optional<Reference> referrer(List<Object> row) {
    return references().stream().filter(reference -> isReferred(row, reference)).findFirst();
  }

  private boolean isReferred(List<Object> row, Reference reference) {
    Flavor flavor = site.flavor();
    Stream<String> itself =
        id.stream().map(column -> "c.%1$s = p.%1$s".formatted(flavor.quote(column.name())));
    return site.finds(
        "SELECT 1"
            + reference.joined()
            + " WHERE "
            + id.stream()
                .map(
                    column -> "p." + flavor.quote(column.name()) + " = " + flavor.parameter(column))
                .collect(joining(" AND "))
            + (reference.isToItself() ? itself.collect(joining(" AND ", " AND NOT (", ")")) : "")
            + " LIMIT 1",
        id,
        values(row));
  }

  /** Inserts the missing rows, and updates those that differ. */
  void write() {
    List<Reference> toItself = references().stream().filter(Reference::isToItself).toList();
    if (toItself.isEmpty()) {
      update(); // which may free a unique value
      insert(this::scanMissing);
    } else {
      List<Row> missing = new ArrayList<>();
      scanMissing(missing::add);
      insert(parentsFirst(missing, toItself)::forEach);
      update();
    }
  }

  private void scanMissing(Consumer<Row> visitor) {
    scan(
        model,
        row -> {
          if (!present.containsKey(row.id())) {
            visitor.accept(row);
          }
        });
  }

  private void insert(Consumer<Consumer<Row>> rows) {
    RowBatch batch = RowBatch.inserting(site, copy.shape().sql(), stored);
    rows.accept(
        row -> {
          batch.add(row.values());
          count();
        });
    batch.flush();
  }

  private void update() {
    List<Column> others = stored.stream().filter(column -> !id.contains(column)).toList();
    if (present.isEmpty() || others.isEmpty()) {
      return;
    }
    RowBatch batch = RowBatch.updating(site, copy.shape().sql(), others, id);
    scan(
        model,
        row -> {
          if (present.getOrDefault(row.id(), row.hash()) != row.hash()) {
            batch.add(
                Stream.concat(
                        others.stream().map(column -> row.values()[stored.indexOf(column)]),
                        Stream.of(values(row.id())))
                    .toArray());
            count();
          }
        });
    batch.flush();
  }

  /** Rows in a circle come last, and the database judges them. */
  private List<Row> parentsFirst(List<Row> rows, List<Reference> toItself) {
    List<Row> ordered = new ArrayList<>();
    for (List<Row> waiting = rows; !waiting.isEmpty(); ) {
      Map<List<Object>, Row> parents = new HashMap<>();
      for (Row row : waiting) {
        toItself.forEach(key -> parents.put(List.of(key, end(row, key.parent())), row));
      }
      Predicate<Row> isReady =
          row ->
              toItself.stream()
                  .map(key -> List.<Object>of(key, end(row, key.child())))
                  .allMatch(parent -> parents.getOrDefault(parent, row).equals(row));
      List<Row> ready = waiting.stream().filter(isReady).toList();
      ordered.addAll(ready.isEmpty() ? waiting : ready);
      waiting = ready.isEmpty() ? ready : waiting.stream().filter(isReady.negate()).toList();
    }
    return ordered;
  }

  private List<Object> end(Row row, Reference.End end) {
    return comparable(
        row.values(), copy.columns(end).stream().mapToInt(stored::indexOf).filter(i -> i >= 0));
  }

  private void count() {
    changedRows++;
    onRow.run();
  }

  void verify() {
    if (!extra.isEmpty()) {
      List<Object> row = extra.iterator().next();
      throw new Finding(
          copy
              + " has a row that "
              + model
              + " lacks, and "
              + referrer(row).map(reference -> reference.child().name()).orElse("another table")
              + " refers to it. Insert it into "
              + model
              + ", or change the rows that refer to it.");
    }
    fingerprints
        .digest(site::streamUncommitted, copy.shape().sql())
        .differenceFrom(Copies.digest(model), fingerprints.columns())
        .ifPresent(
            difference -> {
              throw new Finding(
                  "The copy for "
                      + copy
                      + " is not exact, and is rolled back: "
                      + difference
                      + ". Look for a writer that bypasses the router, or for a column that alters what it is given.");
            });
  }

  Place copy() {
    return copy;
  }

  long changedRows() {
    return changedRows;
  }
}

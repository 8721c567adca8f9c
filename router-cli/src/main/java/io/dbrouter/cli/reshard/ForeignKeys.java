package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.joining;

import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.db.Flavor;
import io.dbrouter.cli.db.Reference;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.schema.Placing;
import io.dbrouter.cli.schema.Remarks;
import io.dbrouter.internal.connection.StoredKeys;
import java.sql.PreparedStatement;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds rows that a move would part from the rows that they refer to. */
final class ForeignKeys {
  private static final int REMEMBERED_PARENTS = 10_000;

  private final Change change;
  private final Map<Place, Placing> moving = new HashMap<>();
  private final Remarks obstacles;

  ForeignKeys(Change change, List<TableMove> tables, Remarks obstacles) {
    this.change = change;
    this.obstacles = obstacles;
    tables.forEach(table -> table.sources().forEach(source -> moving.put(source, table.to())));
  }

  void check() {
    for (Site site : change.all()) {
      for (Reference reference : site.catalog().references()) {
        Place child = new Place(site, reference.child().name());
        Place parent = new Place(site, reference.parent().name());
        Placing children = moving.get(child);
        Placing parents = moving.get(parent);
        if (children != null && parents != null) {
          checkBothMove(reference, child, children, parent, parents);
        } else if (children != null) {
          checkParentIsThere(reference, child, children);
        } else if (parents != null) {
          checkParentStays(reference, parent, parents);
        }
      }
    }
  }

  private static String joined(Reference reference) {
    return " FROM "
        + reference.child().sql()
        + " c JOIN "
        + reference.parent().sql()
        + " p ON "
        + IntStream.range(0, reference.child().columns().size())
            .mapToObj(
                i ->
                    "c."
                        + reference.child().columns().get(i)
                        + " = p."
                        + reference.parent().columns().get(i))
            .collect(joining(" AND "));
  }

  private void checkBothMove(
      Reference reference, Place child, Placing children, Place parent, Placing parents) {
    child.site().stream(
        "SELECT c." + children.keySql(child) + ", p." + parents.keySql(parent) + joined(reference),
        rows -> {
          StoredKeys childKeys = StoredKeys.of(rows.getMetaData(), 1).orElseThrow();
          StoredKeys parentKeys = StoredKeys.of(rows.getMetaData(), 2).orElseThrow();
          while (rows.next()) {
            String key = childKeys.read(rows);
            Place parentHome = parents.home(parentKeys.read(rows));
            boolean childStays = child.equals(children.home(key));
            if (childStays
                ? !parent.equals(parentHome)
                : !Objects.equals(parents.home(key), parentHome)) {
              obstacles.add(
                  "parted",
                  "Rows of "
                      + child
                      + " refer to rows of "
                      + parent
                      + " and would be parted from them. Give both one key, or drop the foreign key.");
            }
          }
        });
  }

  private void checkParentStays(Reference reference, Place parent, Placing parents) {
    parent.site().stream(
        "SELECT p." + parents.keySql(parent) + joined(reference),
        rows -> {
          StoredKeys keys = StoredKeys.of(rows.getMetaData(), 1).orElseThrow();
          while (rows.next()) {
            if (!parent.equals(parents.home(keys.read(rows)))) {
              obstacles.add(
                  "orphaned",
                  "Rows of "
                      + reference.child().name()
                      + ", which is not moved, refer to rows that leave "
                      + parent
                      + ". List it with its key column, or drop the foreign key.");
            }
          }
        });
  }

  /** For a parent that every database has a copy of, such as a list of currencies. */
  private void checkParentIsThere(Reference reference, Place child, Placing children) {
    Flavor flavor = child.site().flavor();
    List<Column> columns =
        reference.child().columns().stream()
            .map(
                sql ->
                    child.shape().columns().stream()
                        .filter(column -> flavor.quote(column.name()).equalsIgnoreCase(sql))
                        .findFirst()
                        .orElseThrow())
            .toList();
    Set<List<Object>> looked = new HashSet<>();
    children.scan(
        child,
        Departures.selected(child, columns),
        "",
        (key, row) -> {
          Place home = children.home(key);
          if (home == null || home.site().equals(child.site())) {
            return;
          }
          var values = Departures.read(row, Placing.FIRST_EXTRA, flavor, columns);
          if (looked.size() > REMEMBERED_PARENTS) {
            looked.clear();
          }
          if (!Arrays.asList(values).contains(null)
              && looked.add(List.of(home.site(), Arrays.asList(values)))
              && !hasParent(home.site(), reference.parent(), columns, values)) {
            obstacles.add(
                "unreferable",
                "Rows that move to "
                    + home.site()
                    + " refer to rows of "
                    + reference.parent().name()
                    + " that it lacks. Copy those there first.");
          }
        });
  }

  private static boolean hasParent(
      Site site, Reference.End parent, List<Column> columns, @Nullable Object[] values) {
    if (!parent.name().contains(".") && !new Place(site, parent.name()).exists()) {
      return false;
    }
    return site.call(
        connection -> {
          try (PreparedStatement query =
              connection.prepareStatement(
                  "SELECT 1 FROM "
                      + parent.sql()
                      + " WHERE "
                      + String.join(" = ? AND ", parent.columns())
                      + " = ?")) {
            for (int i = 0; i < values.length; i++) {
              site.flavor().bind(query, i + 1, columns.get(i), values[i]);
            }
            return query.executeQuery().next();
          }
        });
  }
}

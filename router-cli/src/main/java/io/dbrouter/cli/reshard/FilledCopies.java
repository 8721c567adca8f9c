package io.dbrouter.cli.reshard;

import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Copies;
import io.dbrouter.cli.schema.Place;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** In each database, the broadcast copies that the move has filled, so that it can undo that. */
record FilledCopies(Site site) {
  private static final String TABLE = "db_router_copies";

  /** To be called before the copy is touched. {@code created} makes an abort drop it. */
  void note(Place copy, boolean created) {
    if (!all().containsKey(copy)) {
      site.execute(
          "CREATE TABLE IF NOT EXISTS "
              + TABLE
              + " (copy_table VARCHAR(190) NOT NULL PRIMARY KEY, undo_by VARCHAR(8) NOT NULL)");
      site.value(
          "INSERT INTO " + TABLE + " (copy_table, undo_by) VALUES (?, ?)",
          copy.name(),
          created ? "drop" : "delete");
      site.sync();
      site.forgetCatalog();
    }
  }

  boolean has(Place copy) {
    return all().containsKey(copy);
  }

  /** Each with whether the move has created it. */
  private Map<Place, Boolean> all() {
    Map<Place, Boolean> all = new HashMap<>();
    if (new Place(site, TABLE).exists()) {
      site.list(
              "SELECT copy_table, undo_by FROM " + TABLE,
              row -> Map.entry(new Place(site, row.getString(1)), row.getString(2).equals("drop")))
          .forEach(entry -> all.put(entry.getKey(), entry.getValue()));
    }
    return all;
  }

  /** An empty table that stayed would hide the default database's from a join. */
  void undo() {
    Map<Place, Boolean> all = all();
    List<Place> copies = Copies.parentsFirst(all.keySet().stream().filter(Place::exists).toList());
    Settler.checkSelfReferences(copies, false);
    for (int i = copies.size() - 1; i >= 0; i--) {
      site.execute("DELETE FROM " + copies.get(i).shape().sql());
    }
    Settler.checkSelfReferences(copies, true);
    for (int i = copies.size() - 1; i >= 0; i--) {
      if (all.getOrDefault(copies.get(i), false)) {
        site.execute("DROP TABLE " + copies.get(i).shape().sql());
      }
    }
    forget();
  }

  void forget() {
    if (new Place(site, TABLE).exists()) {
      site.execute("DROP TABLE " + TABLE);
      site.forgetCatalog();
    }
  }
}

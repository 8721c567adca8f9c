package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.groupingBy;

import io.dbrouter.cli.db.Reference;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.schema.Place;
import io.dbrouter.cli.support.Finding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Orders tables by their foreign keys. */
final class Tablewise {
  private Tablewise() {}

  /** The tables whose rows move, each after those that it refers to. */
  static List<TableMove> parentsFirst(Change change) {
    Map<Place, String> owners = new HashMap<>();
    change.keyed().forEach(table -> table.all().forEach(place -> owners.put(place, table.name())));
    Map<String, Set<String>> parents = new HashMap<>();
    for (Site site : change.all()) {
      for (Reference reference : site.catalog().references()) {
        String child = owners.get(new Place(site, reference.child().name()));
        String parent = owners.get(new Place(site, reference.parent().name()));
        if (child != null && parent != null && !reference.isToItself()) {
          parents.computeIfAbsent(child, unused -> new HashSet<>()).add(parent);
        }
      }
    }
    List<TableMove> waiting = new ArrayList<>(change.keyed());
    List<TableMove> ordered = new ArrayList<>();
    while (!waiting.isEmpty()) {
      List<String> names = waiting.stream().map(TableMove::name).toList();
      List<TableMove> ready =
          waiting.stream()
              .filter(
                  table ->
                      Collections.disjoint(parents.getOrDefault(table.name(), Set.of()), names))
              .toList();
      if (ready.isEmpty()) {
        throw new Finding(
            "The foreign keys of "
                + names
                + " form a circle, so no table can be filled first. Drop one of them for the move.");
      }
      ordered.addAll(ready);
      waiting.removeAll(ready);
    }
    return ordered;
  }

  /** Groups one database's tables, in their order, so that no foreign key joins two groups. */
  static Collection<List<Place>> families(Site site, Collection<Place> places) {
    Map<Place, Place> leaders = new HashMap<>();
    UnaryOperator<Place> leader =
        place -> {
          Place top = place;
          for (Place next; (next = leaders.get(top)) != null; ) {
            top = next;
          }
          return top;
        };
    for (Reference reference : site.catalog().references()) {
      Place child = new Place(site, reference.child().name());
      Place parent = new Place(site, reference.parent().name());
      if (places.contains(child)
          && places.contains(parent)
          && !leader.apply(child).equals(leader.apply(parent))) {
        leaders.put(leader.apply(child), leader.apply(parent));
      }
    }
    return places.stream()
        .collect(groupingBy(leader, LinkedHashMap::new, Collectors.toList()))
        .values();
  }
}

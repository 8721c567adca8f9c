package io.dbrouter.cli.schema;

import static java.util.Objects.requireNonNull;

import io.dbrouter.cli.db.Site;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes one database's copies equal to their models, in one transaction. It changes only the rows
 * that differ, and deletes none that another row refers to, since a cascade would take that along.
 */
public final class Mender {
  private Mender() {}

  /**
   * Returns how many rows of each copy it has changed. The caller keeps writers off the models.
   *
   * @param models by copy; the copies lie in one database
   * @param onRow is told of each row that is written
   */
  public static Map<Place, Long> mend(Map<Place, Place> models, Duration patience, Runnable onRow) {
    List<Place> copies = Copies.parentsFirst(models.keySet());
    Site site = copies.get(0).site();
    Map<Place, Long> changed = new LinkedHashMap<>();
    site.transact(
        () -> {
          copies.forEach(copy -> hold(copy, patience));
          List<CopyDifference> differences =
              copies.stream()
                  .map(copy -> new CopyDifference(copy, requireNonNull(models.get(copy)), onRow))
                  .toList();
          // Extra rows may hold a unique value that others need, or be needed until those change.
          childrenFirst(differences, CopyDifference::deleteUnreferenced);
          differences.forEach(CopyDifference::write);
          childrenFirst(differences, CopyDifference::deleteUnreferenced);
          differences.forEach(CopyDifference::verify);
          site.flavor().checkDeferred(site);
          differences.forEach(each -> changed.put(each.copy(), each.changedRows()));
          return true;
        });
    site.sync();
    return changed;
  }

  private static void childrenFirst(List<CopyDifference> all, Consumer<CopyDifference> action) {
    for (int i = all.size() - 1; i >= 0; i--) {
      action.accept(all.get(i));
    }
  }

  private static void hold(Place copy, Duration patience) {
    if (!copy.shape().primaryKey().isEmpty()
        && !copy.site().flavor().holdRows(copy.site(), copy.shape(), patience)) {
      throw copy.stillLocked(patience);
    }
  }

  /** What would make writing the copy's rows inexact, each as a sentence with its remedy. */
  public static List<String> hindrances(Place copy) {
    return Stream.concat(
            copy.shape().hazards().stream()
                .map(
                    hazard ->
                        copy
                            + " has "
                            + hazard
                            + ", so copying rows into it is not safe. Remove that for the time."),
            copy.shape().stored().stream()
                .filter(column -> !copy.site().flavor().canCopy(column))
                .map(
                    column ->
                        copy
                            + "."
                            + column.name()
                            + " is "
                            + column.type()
                            + ", which cannot be copied exactly. Change its type."))
        .toList();
  }
}

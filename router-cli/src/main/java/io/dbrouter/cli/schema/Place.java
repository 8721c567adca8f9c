package io.dbrouter.cli.schema;

import io.dbrouter.cli.db.Shape;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.support.Finding;
import java.util.stream.Stream;

/**
 * One physical table.
 *
 * @param name in lower case
 */
public record Place(Site site, String name) {
  public boolean exists() {
    return site.catalog().tables().containsKey(name);
  }

  public Shape shape() {
    Shape shape = site.catalog().tables().get(name);
    if (shape == null) {
      throw new Finding(this + " is missing. Create it with 'db-router schema --apply'.");
    }
    return shape;
  }

  /** The column's name as SQL spells it. */
  public String sql(String column) {
    return site.flavor().quote(shape().column(column).orElseThrow().name());
  }

  /** The tables that this one's foreign keys lead to. */
  public Stream<Place> parents() {
    return site.catalog().references().stream()
        .filter(reference -> reference.child().name().equals(name))
        .map(reference -> new Place(site, reference.parent().name()));
  }

  @Override
  public String toString() {
    return site + "." + name;
  }
}

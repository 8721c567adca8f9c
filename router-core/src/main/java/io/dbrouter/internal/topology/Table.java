package io.dbrouter.internal.topology;

import io.dbrouter.internal.error.Misconfiguration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A logical table that every shard database holds.
 *
 * @param column the key column, or null if the rows are never checked or moved
 * @param split whether each database holds one table for each suffix, or just one
 * @param also other columns that hash to the same shard as the key
 */
public record Table(String name, @Nullable String column, boolean split, List<String> also)
    implements LogicalTable {
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_$-]+");

  public Table(String name, @Nullable String column, boolean split) {
    this(name, column, split, List.of());
  }

  /** The key column, and then the others that tell a row's shard. */
  public List<String> keyColumns() {
    return column == null ? List.of() : Stream.concat(Stream.of(column), also.stream()).toList();
  }

  static boolean isPlainName(String name) {
    return NAME.matcher(name).matches();
  }

  /** A table as the user lists it. */
  public static Table listed(String name, @Nullable String column, boolean split) {
    String property = "db-router.tables." + name;
    if (!isPlainName(name) || (column != null && !isPlainName(column))) {
      throw new Misconfiguration(
          property + " has a name or a column that is not a plain name.",
          "Write both without quotes, spaces or a schema.");
    }
    if (split && column == null) {
      throw new Misconfiguration(
          property + ".column is missing.",
          "Name the column that holds the key, or set " + property + ".split: false.");
    }
    return new Table(name, column, split);
  }

  public String physicalName(String suffix) {
    return split ? name + suffix : name;
  }
}

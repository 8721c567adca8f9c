package io.dbrouter.internal.topology;

import io.dbrouter.Shard;
import io.dbrouter.internal.error.Misconfiguration;
import java.util.IllegalFormatException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the databases and the table suffixes of a layout are called, in order. */
public record Names(List<String> databases, List<String> suffixes, String suffixPattern) {
  public static final String DATABASE_PATTERN = "db%02d";
  public static final String SUFFIX_PATTERN = "_%03d";

  private static final Pattern DATABASE = Pattern.compile("[\\w-]+");
  private static final Pattern SUFFIX = Pattern.compile("\\w+");

  public static Names of(Layout layout) {
    return of(layout, DATABASE_PATTERN, SUFFIX_PATTERN);
  }

  public static Names of(Layout layout, String databasePattern, String suffixPattern) {
    return new Names(
        format("db-router.database-pattern", databasePattern, 1, layout.dbCount(), DATABASE),
        format("db-router.table-suffix-pattern", suffixPattern, 0, layout.tbCount(), SUFFIX),
        suffixPattern);
  }

  private static List<String> format(
      String property, String pattern, int first, int count, Pattern allowed) {
    try {
      List<String> names =
          IntStream.range(first, first + count)
              .mapToObj(number -> String.format(Locale.ROOT, pattern, number))
              .toList();
      if (Set.copyOf(names).size() == count
          && names.stream().allMatch(allowed.asMatchPredicate())) {
        return names;
      }
      throw badPattern(property, pattern, null);
    } catch (IllegalFormatException e) {
      throw badPattern(property, pattern, e);
    }
  }

  private static Misconfiguration badPattern(
      String property, String pattern, @Nullable Exception cause) {
    return new Misconfiguration(
        property
            + " is '"
            + pattern
            + "', which does not give each number a plain name of its own.",
        "Use letters, digits and underscores around one number, as in "
            + DATABASE_PATTERN
            + " and "
            + SUFFIX_PATTERN
            + ".",
        cause);
  }

  public Shard shard(int database, int table) {
    return new Shard(databases.get(database), suffixes.get(table));
  }

  /** The suffix of that number, even if the layout has fewer tables. */
  public String suffix(int table) {
    return String.format(Locale.ROOT, suffixPattern, table);
  }
}

package io.dbrouter.internal.sql;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A text with the places where a table's suffix goes. Every other character stays as it is. */
public final class Template {
  private static final int MOST_KEPT = 64;
  private static final int MOST_KEPT_CHARACTERS = 16_000;

  private final Tokens tokens;
  private final int[] places;
  private final int[] tables;

  /** Recent texts. One that is the same object again also spares the driver its hashing. */
  private final @Nullable Written[] written;

  private record Written(String suffix, Fragment text) {}

  /** {@code takesSuffix} chooses among the tables, by their numbers. */
  public Template(Syntax syntax, IntPredicate takesSuffix) {
    List<Syntax.Mention> mentions =
        syntax.mentions().stream().filter(mention -> takesSuffix.test(mention.table())).toList();
    this.tokens = syntax.tokens();
    this.places = mentions.stream().mapToInt(Syntax.Mention::token).toArray();
    this.tables = mentions.stream().mapToInt(Syntax.Mention::table).toArray();
    this.written =
        new Written[Math.min(MOST_KEPT, MOST_KEPT_CHARACTERS / (tokens.sql().length() + 1))];
  }

  public boolean takesSuffix() {
    return places.length > 0;
  }

  /** Whether a suffix goes somewhere in the range. */
  public boolean takesSuffix(Span range) {
    int first = firstPlace(range.from());
    return first < places.length && places[first] < range.to();
  }

  private int firstPlace(int token) {
    int found = Arrays.binarySearch(places, token);
    return found < 0 ? -found - 1 : found;
  }

  /** The whole text, with one suffix for all tables. */
  public String with(String suffix) {
    return whole(suffix).text();
  }

  /** The same, with all of the caller's parameters. */
  public Fragment whole(String suffix) {
    int index = written.length == 0 ? -1 : Math.floorMod(suffix.hashCode(), written.length);
    Written known = index < 0 ? null : written[index];
    if (known == null || !known.suffix().equals(suffix)) {
      known = new Written(suffix, Fragment.whole(with(table -> suffix)));
      if (index >= 0) {
        written[index] = known; // a race only repeats the work
      }
    }
    return known.text();
  }

  /** An upper estimate of the heap that its texts can take. */
  public long bytes() {
    return written.length * (100 + 2L * (tokens.sql().length() + 8L * places.length));
  }

  /** The whole text, with each table's own suffix. */
  public String with(IntFunction<String> suffixes) {
    String sql = tokens.sql();
    if (places.length == 0) {
      return sql;
    }
    StringBuilder result = new StringBuilder(sql.length() + 8 * places.length);
    int copied = 0;
    for (int i = 0; i < places.length; i++) {
      int end = tokens.nameEnd(places[i]);
      result.append(sql, copied, end).append(suffixes.apply(tables[i]));
      copied = end;
    }
    return result.append(sql, copied, sql.length()).toString();
  }

  /** Adds a range to a fragment. The text's parameters start at {@code firstParameter}. */
  public void copy(
      Span range, IntFunction<String> suffixes, int firstParameter, Fragment.Builder into) {
    if (range.length() <= 0) {
      return;
    }
    int copied = tokens.startWithCodeComment(range.from());
    for (int i = firstPlace(range.from()); i < places.length && places[i] < range.to(); i++) {
      int end = tokens.nameEnd(places[i]);
      into.add(tokens.sql(), copied, end);
      into.add(suffixes.apply(tables[i]));
      copied = end;
    }
    into.add(tokens.sql(), copied, tokens.end(range.to() - 1));
    int first = range.from();
    int last = range.to() - 1;
    while (first <= last && tokens.kind(first) != Tokens.Kind.PARAMETER) {
      first++;
    }
    while (last > first && tokens.kind(last) != Tokens.Kind.PARAMETER) {
      last--;
    }
    if (first <= last) {
      into.addParameters(
          firstParameter + tokens.parameter(first),
          tokens.parameter(last) - tokens.parameter(first) + 1);
    }
  }
}

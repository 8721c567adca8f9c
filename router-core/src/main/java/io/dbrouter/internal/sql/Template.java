package io.dbrouter.internal.sql;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** A text with the places where a table's suffix goes. Every other character stays as it is. */
public final class Template {
  private final Tokens tokens;
  private final int[] places;
  private final int[] tables;
  private final String head;
  private final String tail;

  /** {@code takesSuffix} chooses among the tables, by their numbers. */
  public Template(Syntax syntax, IntPredicate takesSuffix) {
    List<Syntax.Mention> mentions =
        syntax.mentions().stream().filter(mention -> takesSuffix.test(mention.table())).toList();
    this.tokens = syntax.tokens();
    this.places = mentions.stream().mapToInt(Syntax.Mention::token).toArray();
    this.tables = mentions.stream().mapToInt(Syntax.Mention::table).toArray();
    boolean precut = places.length == 1 && tokens.sql().length() < 10_000;
    this.head = precut ? tokens.sql().substring(0, tokens.nameEnd(places[0])) : "";
    this.tail = precut ? tokens.sql().substring(head.length()) : "";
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
    return head.isEmpty() ? with(table -> suffix) : head + suffix + tail; // the usual case is quick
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
    for (int i = range.from(); i < range.to(); i++) {
      if (tokens.kind(i) == Tokens.Kind.PARAMETER) {
        into.addParameter(firstParameter + tokens.parameter(i));
      }
    }
  }
}

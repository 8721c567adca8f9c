package io.dbrouter.cli.support;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Rows in aligned columns. A column of numbers is aligned to the right. */
public final class TextTable {
  private static final Pattern NUMBER = Pattern.compile("[\\d,.%]*");

  private final List<List<String>> rows = new ArrayList<>();

  public TextTable(String... header) {
    add(header);
  }

  public void add(String... cells) {
    rows.add(Stream.of(cells).map(Text::printable).toList());
  }

  public void print(PrintWriter out) {
    StringJoiner format = new StringJoiner("  ");
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      List<String> cells = rows.stream().map(row -> row.get(column)).toList();
      boolean numbers = cells.stream().skip(1).allMatch(NUMBER.asMatchPredicate());
      format.add(
          (numbers ? "%" : "%-")
              + cells.stream().mapToInt(String::length).reduce(1, Math::max)
              + "s");
    }
    rows.forEach(
        row -> out.println(String.format(format.toString(), row.toArray()).stripTrailing()));
  }

  public boolean isEmpty() {
    return rows.size() == 1;
  }
}

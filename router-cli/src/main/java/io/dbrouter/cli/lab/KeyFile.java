package io.dbrouter.cli.lab;

import static java.util.Objects.requireNonNull;

import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Streams the keys of a file: one on each line, or a column of a CSV export. */
final class KeyFile {
  private static final int HEAD_LINES = 50;
  private static final Set<String> NULLS = Set.of("NULL", "\\N");
  private static final Pattern PADDING =
      Pattern.compile("^[\\s\\h\\uFEFF]++|(?<![\\s\\h\\uFEFF])[\\s\\h\\uFEFF]++$");

  /** What a spreadsheet makes of a long id: 1.23E+17, 42.0 or 1,234. */
  private static final Pattern REFORMATTED =
      Pattern.compile(
          "-?\\d([.,]\\d+)?E\\+\\d+|-?\\d+[.,]00?|-?\\d{1,3}(?:[,'\\u00a0\\u202f]\\d{3})++");

  private final String name;
  private final boolean verbatim;
  private final Consumer<String> keys;
  private final RowLimit limit;
  private final BufferedReader text;
  private long line;
  private long keyless;

  /** {@code verbatim} takes each line or cell exactly as it is. The caller closes the stream. */
  KeyFile(String name, InputStream bytes, boolean verbatim, Consumer<String> keys) {
    this.name = name;
    this.verbatim = verbatim;
    this.keys = keys;
    this.limit = new RowLimit(new UnicodeReader(bytes));
    this.text = new BufferedReader(limit);
  }

  /** Reads to the end, and returns how many rows had no key. */
  long read(@Nullable String column) {
    try {
      if (column == null) {
        readLines();
      } else {
        readColumn(column);
      }
      return keyless;
    } catch (UncheckedIOException e) {
      throw unreadable(requireNonNull(e.getCause()));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private BadInput unreadable(IOException cause) {
    return cause instanceof CharacterCodingException
        ? notUtf8()
        : new BadInput(
            name + " cannot be read after line " + line + ": " + cause.getMessage() + ".", cause);
  }

  private BadInput notUtf8() {
    return new BadInput(
        name + " is not UTF-8 text. Save it as UTF-8, and a spreadsheet as \"CSV UTF-8\".");
  }

  private @Nullable String nextLine() throws IOException {
    String next = text.readLine();
    limit.rowEnded();
    if (next != null && next.indexOf(0) >= 0) {
      throw notUtf8();
    }
    return next;
  }

  private void readLines() throws IOException {
    List<String> head = new ArrayList<>();
    for (String next; head.size() < HEAD_LINES && (next = nextLine()) != null; ) {
      head.add(next);
    }
    if (!verbatim) {
      checkNotATable(head.stream().map(KeyFile::clean).filter(each -> !each.isEmpty()).toList());
    }
    head.forEach(this::acceptLine);
    for (String next; (next = nextLine()) != null; ) {
      acceptLine(next);
    }
  }

  private void checkNotATable(List<String> head) {
    for (char separator : CsvHeader.SEPARATORS.toCharArray()) {
      if (head.stream().filter(each -> each.indexOf(separator) >= 0).count() * 2 > head.size()) {
        throw new BadInput(
            name
                + " has several columns, as in "
                + Text.quoted(head.get(0))
                + ". Name the key's with --column, or take whole lines with --verbatim.");
      }
    }
    List<Boolean> numeric = head.stream().map(each -> each.matches("-?\\d+")).toList();
    int first = numeric.indexOf(true);
    if (first > 0
        && head.size() > 2 * first
        && !numeric.subList(first, head.size()).contains(false)) {
      throw new BadInput(
          name
              + " has "
              + Text.quoted(head.get(first - 1))
              + " above its numbers. Remove it, name it with --column, or count it as a key with --verbatim.");
    }
  }

  private void acceptLine(String next) {
    line++;
    String key = verbatim ? next : clean(next);
    if (!key.isEmpty()) {
      accept(key);
    }
  }

  private void readColumn(String column) throws IOException {
    CsvHeader header = findHeader(column);
    long headerLine = line;
    CSVParser rows = CSVParser.parse(text, CsvHeader.format(header.separator()));
    for (CSVRecord row : rows) {
      limit.rowEnded();
      line = headerLine + rows.getCurrentLineNumber();
      if (isBlankFrom(row, 0) || header.isRepeatedBy(row)) {
        continue;
      }
      if (row.size() <= header.keyIndex() || !isBlankFrom(row, header.names().size())) {
        throw new BadInput(
            "Line "
                + line
                + " of "
                + name
                + " has "
                + Text.count(row.size(), "cell")
                + ", but the header has "
                + header.names().size()
                + ". Quote the cells that hold the separator, and remove any footer.");
      }
      String cell = row.get(header.keyIndex());
      accept(verbatim ? cell : clean(cell));
    }
  }

  private static boolean isBlankFrom(CSVRecord row, int first) {
    return IntStream.range(first, row.size()).allMatch(i -> row.get(i).isBlank());
  }

  private CsvHeader findHeader(String column) throws IOException {
    String first = "";
    for (String next; line < HEAD_LINES && (next = nextLine()) != null; ) {
      line++;
      first = first.isBlank() ? next : first;
      Optional<CsvHeader> header = CsvHeader.of(next, column);
      if (header.isPresent() && header.get().hasKeyTwice()) {
        throw new BadInput(
            name + " has the column " + Text.quoted(column) + " twice. Rename one of them.");
      } else if (header.isPresent()) {
        return header.get();
      }
    }
    throw new BadInput(
        name
            + " has no column "
            + Text.quoted(column)
            + " in its first "
            + HEAD_LINES
            + " lines. It starts with "
            + Text.quoted(first)
            + ". Correct --column, or export it with a header.");
  }

  /** Without the spaces and quotes that editors and exports put around a value. */
  private static String clean(String value) {
    if (value.isEmpty()
        || (Character.isLetterOrDigit(value.charAt(0))
            && Character.isLetterOrDigit(value.charAt(value.length() - 1)))) {
      return value;
    }
    String bare = PADDING.matcher(value).replaceAll("");
    return bare.length() > 1 && bare.startsWith("\"") && bare.endsWith("\"")
        ? bare.substring(1, bare.length() - 1).replace("\"\"", "\"")
        : bare;
  }

  private void accept(String key) {
    if (key.isEmpty() || (!verbatim && NULLS.contains(key))) {
      keyless++;
    } else if (!verbatim && REFORMATTED.matcher(key).matches()) {
      throw new BadInput(
          "Line "
              + line
              + " of "
              + name
              + " has "
              + Text.quoted(key)
              + ", which looks like an id that a spreadsheet has reformatted. Export the keys as text, or accept it with --verbatim.");
    } else {
      keys.accept(key);
    }
  }
}

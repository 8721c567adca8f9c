package io.dbrouter.cli.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The line of an export that names its columns, and the separator that it shows. */
record CsvHeader(char separator, List<String> names, int keyIndex) {
  static final String SEPARATORS = ",;\t|";

  /** The header, if this line is one that has the column. */
  static Optional<CsvHeader> of(String line, String column) {
    return SEPARATORS
        .chars()
        .mapToObj(separator -> split(line, (char) separator, column))
        .filter(header -> header.keyIndex >= 0)
        .reduce((first, next) -> next.names.size() > first.names.size() ? next : first);
  }

  private static CsvHeader split(String line, char separator, String column) {
    try (CSVParser parser = CSVParser.parse(line, format(separator))) {
      List<String> names = parser.stream().flatMap(CSVRecord::stream).map(CsvHeader::fold).toList();
      return new CsvHeader(separator, names, names.indexOf(fold(column)));
    } catch (IOException | UncheckedIOException aTitleWithAQuote) {
      return new CsvHeader(separator, List.of(), -1);
    }
  }

  /** So that user_id, userId and "User ID" are one name. */
  private static String fold(String name) {
    return name.replaceAll("[\\s\\h_\"-]", "").toLowerCase(Locale.ROOT);
  }

  static CSVFormat format(char separator) {
    return CSVFormat.RFC4180.builder().setDelimiter(separator).setTrailingData(true).get();
  }

  boolean hasKeyTwice() {
    return names.lastIndexOf(names.get(keyIndex)) != keyIndex;
  }

  /** As where several exports were joined. */
  boolean isRepeatedBy(CSVRecord row) {
    return row.size() == names.size()
        && IntStream.range(0, row.size()).allMatch(i -> fold(row.get(i)).equals(names.get(i)));
  }
}

package io.dbrouter.cli.reshard;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.dbrouter.cli.db.Column;
import io.dbrouter.cli.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A checksum of rows in any order, for each column and for whole rows. */
final class Digest {
  private static final Hasher64 HASHER = Hashing.komihash5_0();

  private final long[] columns;
  private long whole;
  private long rows;

  Digest(int columnCount) {
    this.columns = new long[columnCount];
  }

  void add(@Nullable Object[] row) {
    long chain = 0;
    for (int i = 0; i < row.length; i++) {
      long hash =
          row[i] instanceof String text
              ? HASHER.hashCharsToLong(text)
              : row[i] instanceof byte[] bytes ? HASHER.hashBytesToLong(bytes) : 1;
      columns[i] += hash;
      chain = HASHER.hashLongLongToLong(chain, hash);
    }
    whole += chain;
    rows++;
  }

  long rows() {
    return rows;
  }

  /** Equal for the same rows; empty for none. */
  String summary() {
    return rows == 0 ? "" : rows + " " + Long.toHexString(whole);
  }

  /** In what the other's rows differ from these, if they do. */
  Optional<String> differenceFrom(Digest other, List<Column> names) {
    if (rows != other.rows) {
      return Optional.of(
          "it has " + Text.count(rows, "row") + " instead of " + Text.count(other.rows));
    }
    List<String> differing =
        IntStream.range(0, columns.length)
            .filter(i -> columns[i] != other.columns[i])
            .mapToObj(i -> names.get(i).name())
            .toList();
    return whole == other.whole
        ? Optional.empty()
        : Optional.of(
            differing.isEmpty()
                ? "values have changed rows"
                : "the values of " + differing + " differ");
  }
}

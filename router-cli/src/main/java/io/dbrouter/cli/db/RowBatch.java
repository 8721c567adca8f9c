package io.dbrouter.cli.db;

import static java.util.stream.Collectors.joining;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows that wait to be inserted or deleted in one table. */
public final class RowBatch {
  private static final int MOST_ROWS = 1_000;
  private static final long MOST_BYTES = 2L << 20;

  private final Site site;
  private final String sql;
  private final List<Column> columns;
  private final boolean deletes;
  private List<@Nullable Object[]> rows = new ArrayList<>();
  private long bytes;

  private RowBatch(Site site, String sql, List<Column> columns, boolean deletes) {
    this.site = site;
    this.sql = sql;
    this.columns = columns;
    this.deletes = deletes;
  }

  public static RowBatch inserting(Site site, String table, List<Column> columns) {
    return new RowBatch(
        site,
        site.flavor().insertInto(table, columns)
            + "VALUES ("
            + String.join(", ", Collections.nCopies(columns.size(), "?"))
            + ")",
        columns,
        false);
  }

  public static RowBatch deleting(Site site, String table, List<Column> primaryKey) {
    return new RowBatch(
        site, "DELETE FROM " + table + " WHERE " + matching(site, primaryKey), primaryKey, true);
  }

  private static String matching(Site site, List<Column> primaryKey) {
    return primaryKey.stream()
        .map(column -> site.flavor().quote(column.name()) + " = " + site.flavor().parameter(column))
        .collect(joining(" AND "));
  }

  public void add(@Nullable Object[] row) {
    long size = 32;
    for (Object value : row) {
      size +=
          48
              + (value instanceof String text
                  ? 2L * text.length()
                  : value instanceof byte[] binary ? binary.length : 0);
    }
    rows.add(row);
    bytes += size;
    if (rows.size() == MOST_ROWS || bytes > MOST_BYTES) {
      flush();
    }
  }

  /** About how much heap the waiting rows take. */
  public long bytes() {
    return bytes;
  }

  public void flush() {
    if (rows.isEmpty()) {
      return;
    }
    site.run(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (var row : rows) {
              for (int i = 0; i < row.length; i++) {
                site.flavor().bind(statement, i + 1, columns.get(i), row[i]);
              }
              statement.addBatch();
            }
            if (IntStream.of(statement.executeBatch()).anyMatch(count -> deletes && count != 1)) {
              throw new SQLException(
                  "A row could not be found again by its primary key, in: " + sql);
            }
          }
        });
    rows = new ArrayList<>();
    bytes = 0;
  }
}

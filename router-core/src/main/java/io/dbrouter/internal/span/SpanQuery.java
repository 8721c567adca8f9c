package io.dbrouter.internal.span;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Merge;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Runs a query on its shards, and chooses how their rows are merged. */
final class SpanQuery {
  /** Each shard must send all rows up to the end of the page. */
  static final long MOST_OFFSET = 10_000;

  /** How many rows a stream holds, of all shards together. */
  private static final int STREAMED_ROWS = 10_000;

  private static final Pattern WHOLE = Pattern.compile("\\d+");
  private static final long NO_LIMIT = Long.MAX_VALUE;

  private final Spanner spanner;
  private final Spanner.Call call;
  private final Merge merge;
  private final List<Part> parts;
  private final long offset;
  private final long limit;
  private final boolean streams;

  /** {@code streamed} says that the caller takes the rows one by one. */
  SpanQuery(Spanner spanner, Spanner.Call call, Merge merge, List<Part> parts, boolean streamed) {
    this.spanner = spanner;
    this.call = call;
    this.merge = merge;
    this.parts = parts;
    this.offset = merge.offset() == null ? 0 : number(merge.offset());
    this.limit = merge.limit() == null ? NO_LIMIT : number(merge.limit());
    this.streams = streamed && merge.groups() == null;
    if (offset > MOST_OFFSET) {
      throw refusal(
          "has the offset "
              + offset
              + ", and the limit across shards is "
              + MOST_OFFSET
              + ". Page on from the last row instead, as in WHERE id > ? ORDER BY id LIMIT ?.");
    }
    if (streamed && merge.groups() != null && !merge.groups().isEmpty()) {
      throw refusal(
          "streams a GROUP BY, whose groups are complete only once all are held in memory. Return a List, or stream the rows in order and group them yourself.");
    }
  }

  private Refusal refusal(String problem) {
    return new Refusal(Refusal.Reason.UNMERGEABLE, call.statement() + " " + problem);
  }

  private long number(Merge.Bound bound) {
    Object value =
        bound.literal() != null
            ? bound.literal()
            : parts.get(0).parameters().value(bound.parameter());
    if (!(value instanceof Number) || !WHOLE.matcher(value.toString()).matches()) {
      throw refusal("has a LIMIT or OFFSET that is no whole number from 0 up. Pass one.");
    }
    return new BigInteger(value.toString()).min(BigInteger.valueOf(NO_LIMIT)).longValue();
  }

  /** PostgreSQL streams only inside a transaction. */
  boolean needsTransaction() {
    return streams;
  }

  ResultSet run(Execution execution, MergedResult.Closer closer) throws SQLException {
    Ordering ordering = ordering(execution);
    boolean sorted = merge.groups() == null && !merge.order().isEmpty();
    Collection<List<Part>> byDatabase =
        parts.stream()
            .collect(groupingBy(Part::database, LinkedHashMap::new, Collectors.toList()))
            .values();
    int fetchSize =
        !streams
            ? 0
            : ordering.dialect() == Dialect.MYSQL
                ? Integer.MIN_VALUE
                : Math.max(1, Math.min(1_000, STREAMED_ROWS / (sorted ? parts.size() : 1)));
    List<ShardQuery> queries = new ArrayList<>();
    if (streams && sorted && ordering.dialect() == Dialect.MYSQL) {
      // MySQL streams one result on a connection. A union loses types such as ENUM, so an empty
      // query tells them.
      queries.add(
          query(execution, parts.get(0), parts.get(0).physical().within("", " LIMIT 0"), 0));
      byDatabase.forEach(own -> queries.add(query(execution, own.get(0), union(own), fetchSize)));
    } else {
      parts.forEach(part -> queries.add(query(execution, part, limited(part), fetchSize)));
    }
    if (sorted || !streams) {
      Lanes.run(
          queries.stream()
              .collect(
                  groupingBy(
                      query -> query.part.database(), LinkedHashMap::new, Collectors.toList()))
              .values());
    }
    ResultSet first = queries.get(0).rows();
    Columns columns = Columns.of(first, merge, ordering);
    Rows rows =
        merge.groups() != null
            ? new GroupedRows(queries, merge, columns)
            : sorted
                ? new SortedRows(queries, merge.order(), columns)
                : new ChainedRows(queries, columns);
    return MergedResult.of(Rows.page(rows, offset, limit), first, columns, closer);
  }

  private Ordering ordering(Execution execution) throws SQLException {
    Ordering first = spanner.ordering(parts.get(0).database(), execution.connection(parts.get(0)));
    for (Part part : parts) {
      spanner.guard(call, part, execution.connection(part));
      if (merge.hiddenColumns() > 0
          && !spanner.ordering(part.database(), execution.connection(part)).equals(first)) {
        throw refusal(
            "compares rows of "
                + parts.get(0).database()
                + " and "
                + part.database()
                + ", which have different default collations or orders of nulls. Make them alike.");
      }
    }
    return first;
  }

  private Fragment limited(Part part) {
    return (merge.groups() != null || limit > Integer.MAX_VALUE - MOST_OFFSET)
        ? part.physical()
        : part.physical().within("", " LIMIT " + (offset + limit));
  }

  private Fragment union(List<Part> own) {
    String order =
        merge.order().stream()
            .map(
                sort -> Merge.hiddenName(sort.term().hidden()) + (sort.descending() ? " DESC" : ""))
            .collect(joining(", "));
    return own.size() == 1
        ? limited(own.get(0))
        : Fragment.join(
                " UNION ALL ", own.stream().map(part -> limited(part).within("(", ")")).toList())
            .within("", " ORDER BY " + order);
  }

  private ShardQuery query(Execution execution, Part part, Fragment sql, int fetchSize) {
    return new ShardQuery(
        part,
        () -> {
          PreparedStatement statement = execution.prepare(part, sql, merge.groups() != null);
          statement.setFetchSize(fetchSize);
          return statement;
        },
        spanner.traffic);
  }
}

package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Change;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Plans an insert into a table by period: each row goes to the table of its own time. */
final class PeriodInsert {
  private final Analysis analysis;
  private final Request request;
  private final Locator locator;
  private final Store time;
  private final TableUse target;
  private final Change.Insertion insertion;
  private final Tokens tokens;

  private record Row(int number, Expr cells, PeriodLocator.NewRow home) {}

  PeriodInsert(Analysis analysis, Request request, Locator locator, Store time) {
    this.analysis = analysis;
    this.request = request;
    this.locator = locator;
    this.time = time;
    this.target = time.key().table();
    this.insertion = requireNonNull(time.insertion());
    this.tokens = analysis.tokens();
  }

  /** Its times, if the statement is nothing but rows of values for one table by period. */
  static @Nullable Store of(Analysis analysis) {
    Store first = analysis.timeStores.isEmpty() ? null : analysis.timeStores.get(0);
    return first != null
            && first.insertion() != null
            && first.insertion().list() != null
            && first.change().verb() == Change.Verb.INSERT
            && first.change().equals(analysis.syntax().body())
            && analysis.syntax().tables().size() == 1
            && !analysis.tokens().hasCodeComment()
        ? first
        : null;
  }

  Plan plan() throws SQLException {
    locator.checkNewRows();
    List<Row> rows = rows();
    Map<Place, List<Row>> byPlace = new TreeMap<>();
    rows.forEach(
        row -> byPlace.computeIfAbsent(row.home().place(), unused -> new ArrayList<>()).add(row));
    for (Place place : byPlace.keySet()) {
      check(place);
    }
    Change change = time.change();
    boolean matchesKeys = WritePlanner.mustMatchKeysToRows(analysis, request);
    if (byPlace.size() == 1 && !matchesKeys) {
      return new Plan.Single(part(rows, true), analysis, true, null, true);
    } else if (change.returns() || !change.with().isEmpty()) {
      throw Unmergeable.refusal(
          request,
          tokens,
          0,
          "A write with RETURNING or WITH",
          "Insert the rows of one period in each call, and get new ids with useGeneratedKeys.");
    }
    // MySQL tells only one id for an upsert, so each row needs a statement of its own.
    boolean rowByRow =
        tokens.dialect().has(Trait.ONE_KEY_PER_UPSERT)
            && !change.assignments().isEmpty()
            && request.caller().readsGeneratedKeys();
    List<Plan.Part> parts = new ArrayList<>();
    for (List<Row> group : rowByRow ? rows.stream().map(List::of).toList() : byPlace.values()) {
      parts.add(part(group, false));
    }
    return new Plan.Write(parts, analysis);
  }

  /** The tables that get rows. */
  List<Place> places() throws SQLException {
    return rows().stream().map(row -> row.home().place()).distinct().sorted().toList();
  }

  private List<Row> rows() throws SQLException {
    List<Integer> slots = new ArrayList<>();
    int routed = locator.routed(target);
    if (routed < 0) {
      locator.forEachNewRow(
          analysis.stores.stream().filter(Store::placesRows).findFirst().orElseThrow(),
          (row, slot) -> slots.add(slot));
    }
    List<Row> rows = new ArrayList<>();
    for (Expr row : insertion.rows()) {
      int slot = routed < 0 ? slots.get(rows.size()) : routed;
      rows.add(new Row(rows.size(), row, locator.periods().place(time, row, slot)));
    }
    return rows;
  }

  private void check(Place place) throws SQLException {
    locator.guard().checkPrefix(target, place.slot());
    locator.periods().checkAssignments(target, place);
    for (Store store : analysis.stores) {
      if (store.assigned() != null) {
        locator.guard().checkAssignment(store, place.slot(), locator.routed(target) < 0);
      }
    }
  }

  private Plan.Part part(List<Row> rows, boolean all) throws SQLException {
    Place place = rows.get(0).home().place();
    boolean asWritten =
        all
            && request.firstParameter() == Request.UNCUT
            && rows.stream().allMatch(row -> row.home().literal() == null);
    return new Plan.Part(
        target.database(place.slot()),
        Route.UNSET,
        () -> target.describe(place),
        asWritten ? analysis.template().whole(place.period()) : text(rows, place),
        all ? List.of() : rows.stream().map(Row::number).toList());
  }

  /** A time from the clock is written out, so that the row stores the one that placed it. */
  private Fragment text(List<Row> rows, Place place) throws SQLException {
    Span whole = analysis.syntax().statements().get(0).span();
    Span list = requireNonNull(insertion.list());
    List<Integer> columns = insertion.columns();
    TimeColumn column = locator.periods().values(target, place.slot()).column();
    int position = time.position(tokens, column.position());
    Fragment.Builder sql = new Fragment.Builder();
    int copied = whole.from();
    if (position < 0 && columns != null && !columns.isEmpty()) {
      copied = columns.get(columns.size() - 1) + 1;
      copy(whole.from(), copied, place, sql).add(", " + column.quoted());
    }
    copy(copied, list.from(), place, sql.add(copied == whole.from() ? "" : " "));
    String separator = " ";
    for (Row row : rows) {
      sql.add(separator);
      separator = ", ";
      Span span = row.cells().span();
      String literal = row.home().literal();
      if (literal == null) {
        copy(span.from(), span.to(), place, sql);
      } else if (!(row.cells() instanceof Expr.Row cells)
          || cells.parts().isEmpty()
          || !tokens.is(span.to() - 1, ")")) {
        throw unwritable(request, time);
      } else if (position < 0) {
        copy(span.from(), span.to() - 1, place, sql).add(", " + literal + ")");
      } else {
        Span cell = cells.parts().get(position).span();
        copy(span.from(), cell.from(), place, sql).add(" " + literal + " ");
        copy(cell.to(), span.to(), place, sql);
      }
    }
    return copy(list.to(), whole.to(), place, sql.add(" ")).build();
  }

  static Refusal unwritable(Request request, Store time) {
    return request.refusal(
        Refusal.Reason.BAD_KEY,
        "takes "
            + time.key()
            + " from the clock, in a form of insert where the period might change"
            + " before it runs. Pass the time as a plain parameter, or write INSERT INTO ... (columns) VALUES (...).");
  }

  private Fragment.Builder copy(int from, int to, Place place, Fragment.Builder into) {
    analysis
        .template()
        .copy(
            new Span(from, to),
            number -> place.period(),
            Math.max(request.firstParameter(), 0),
            into);
    return into;
  }
}

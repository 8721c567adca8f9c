package io.dbrouter.internal.plan;

import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Block;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the planners of one call's stages share. */
final class Staging {
  /** The names of one router's temporary tables differ from those that a failure has left. */
  private static final AtomicLong CALLS = new AtomicLong();

  final Analysis analysis;
  final Request request;
  final Locator locator;
  final Locations locations;
  final Inspector inspector;
  final Tokens tokens;
  final LastQuery last;
  final List<Stage> stages = new ArrayList<>();

  /** For each SELECT that has a stage, the staged column behind each of its labels. */
  final IdentityHashMap<Select, Map<String, Stage.Lookup>> outputs = new IdentityHashMap<>();

  private final String prefix = "db_router_tmp" + CALLS.incrementAndGet() + "_";
  private final NavigableMap<Integer, Span> staged = new TreeMap<>();
  private final IdentityHashMap<Source.Named, List<Inspector.Column>> columns =
      new IdentityHashMap<>();

  /** The subqueries that have been run, by their first tokens. */
  private final NavigableMap<Integer, Answer> answers = new TreeMap<>();

  private int tables;

  private record Answer(Span subquery, String literal) {}

  Staging(
      Analysis analysis,
      Request request,
      Locator locator,
      Locations locations,
      Inspector inspector) {
    this.analysis = analysis;
    this.request = request;
    this.locator = locator;
    this.locations = locations;
    this.inspector = inspector;
    this.tokens = analysis.tokens();
    this.last = new LastQuery(analysis, request);
  }

  /** For a subquery that is run by itself. */
  Staging fresh() {
    return new Staging(analysis, request, locator, locations, inspector);
  }

  /** From now on, the literal stands for the subquery in every text. */
  void answer(Span subquery, String literal) {
    answers.put(subquery.from(), new Answer(subquery, literal));
    markStaged(subquery);
    last.replace(subquery, literal);
  }

  boolean isAnswered(int token) {
    Map.Entry<Integer, Answer> before = answers.floorEntry(token);
    return before != null && before.getValue().subquery().contains(token);
  }

  private BiConsumer<Span, Fragment.Builder> withAnswers(
      BiConsumer<Span, Fragment.Builder> copier) {
    return (span, sql) -> {
      int from = span.from();
      for (Answer answer : answers.subMap(from, Math.max(from, span.to())).values()) {
        copier.accept(new Span(from, answer.subquery().from()), sql);
        sql.add(answer.literal());
        from = answer.subquery().to();
      }
      copier.accept(new Span(from, span.to()), sql);
    };
  }

  String newTable() {
    return prefix + tables++;
  }

  static String column(int index) {
    return "db_router_c" + index;
  }

  /** Notes that the shards run this range. */
  void markStaged(Span range) {
    if (!isStaged(range.from())) {
      staged.subMap(range.from(), range.to()).clear();
      staged.put(range.from(), range);
    }
  }

  boolean isStaged(int token) {
    Map.Entry<Integer, Span> before = staged.floorEntry(token);
    return before != null && before.getValue().contains(token);
  }

  /** The physical tables behind a name, each as a part whose SQL the writer adds. */
  List<TableText> texts(Source.Named table) throws SQLException {
    TableUse use = analysis.use(table.number());
    if (use != null) {
      ShardText text = new ShardText(analysis, request, locations, use);
      text.shareKeys(locator.values());
      List<TableText> texts = new ArrayList<>();
      for (Place place : locations.placesOrAny(use)) {
        locator.guard().checkPrefix(use, place.slot());
        texts.add(
            new TableText(
                place,
                withAnswers((span, sql) -> text.copy(span, place, sql)),
                sql -> text.part(place, sql, List.of())));
      }
      return texts;
    }
    int database = databaseOf(table);
    return List.of(
        new TableText(
            Place.of(0),
            withAnswers(
                (span, sql) ->
                    analysis
                        .template()
                        .copy(span, number -> "", Math.max(request.firstParameter(), 0), sql)),
            sql ->
                new Plan.Part(
                    database,
                    Route.UNSET,
                    () -> tokens.name(table.name()),
                    sql.build(),
                    List.of())));
  }

  /** How the user's text is written for one physical table. */
  record TableText(
      Place place,
      BiConsumer<Span, Fragment.Builder> copier,
      Function<Fragment.Builder, Plan.Part> maker) {
    Fragment.Builder copy(Span span, Fragment.Builder sql) {
      copier.accept(span, sql);
      return sql;
    }
  }

  /** An unlisted table is the route's database's if that has one, and else the default's. */
  private int databaseOf(Source.Named table) throws SQLException {
    int routed = request.scope().database();
    if (analysis.broadcast().contains(table)) {
      return routed >= 0 ? routed : Math.max(request.catalog().homeShard(), 0);
    }
    String name = tokens.text(table.first(), table.name() + 1);
    return routed < 0 || request.catalog().isOnlyInDefault(name, routed) ? Route.UNSET : routed;
  }

  /** The names of a table's columns, as the database spells them. */
  List<String> columns(Source.Named table) throws SQLException {
    return described(table).stream().map(Inspector.Column::label).toList();
  }

  List<Inspector.Column> described(Source.Named table) throws SQLException {
    List<Inspector.Column> known = columns.get(table);
    if (known == null) {
      TableUse use = analysis.use(table.number());
      Fragment.Builder sql = new Fragment.Builder().add("SELECT * FROM ");
      Plan.Part query;
      if (use == null) {
        TableText text = texts(table).get(0);
        query =
            text.maker()
                .apply(
                    text.copy(new Span(table.first(), table.name() + 1), sql).add(" WHERE 1 = 0"));
      } else {
        Place place = locations.placesOrAny(use).get(0);
        sql.add(use.spelled(use.suffix(place)) + " WHERE 1 = 0");
        query = new ShardText(analysis, request, locations, use).part(place, sql, List.of());
      }
      known = inspector.shape(query).columns();
      columns.put(table, known);
    }
    return known;
  }

  /** Whether every column in the range is sure to be of a source in it. */
  boolean hasOwnColumnsOnly(Span range) throws SQLException {
    for (Expr.Column column : analysis.syntax().columns()) {
      if (range.contains(column.name())) {
        Source owner = owner(column);
        if (owner == null || !range.contains(owner.span().from())) {
          return false;
        }
      }
    }
    return true;
  }

  /** Whether the range uses a table that a WITH outside it names. */
  boolean usesOuterCommonTable(Span range) {
    return analysis.syntax().selects().stream()
        .flatMap(select -> select.selection().block().sources().stream())
        .anyMatch(
            source ->
                range.contains(source.span().from())
                    && source instanceof Source.Common use
                    && !range.contains(use.table().name()));
  }

  /** The source whose column this is, if that is sure. */
  @Nullable Source owner(Expr.Column column) throws SQLException {
    Block block = column.block();
    if (column.qualifier() >= 0) {
      return block.resolve(tokens.foldedName(column.qualifier()));
    } else if (block.sources().size() == 1 && !block.seesOuterSources()) {
      return block.sources().get(0);
    }
    for (Source source : block.mergesColumns() ? List.<Source>of() : block.sources()) {
      if (source instanceof Source.Named table && !table.renames() && has(table, column)) {
        return source;
      }
    }
    return null;
  }

  private boolean has(Source.Named table, Expr.Column column) throws SQLException {
    List<String> known = columns(table);
    // A plan that is only printed knows no columns, and takes the likely case.
    return known.isEmpty()
        ? column.block().sources().size() == 1
        : known.stream().anyMatch(tokens.name(column.name())::equalsIgnoreCase);
  }
}

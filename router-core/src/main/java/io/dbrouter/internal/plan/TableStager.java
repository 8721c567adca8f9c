package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Fragment;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Syntax;
import io.dbrouter.internal.sql.Tokens;
import io.dbrouter.internal.topology.Coverage;
import io.dbrouter.internal.topology.KeyCase;
import io.dbrouter.internal.topology.Placement;
import io.dbrouter.internal.topology.Tables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the tables that no other stage has: only the columns and rows that the query can need.
 */
final class TableStager {
  /** Bounds the text of a lookup's values, which every part repeats unless they are its keys. */
  private static final long MOST_LISTED = 2_000_000;

  private final Staging staging;
  private final Tokens tokens;
  private final TableFilters filters;
  private final IdentityHashMap<Source.Named, String> names = new IdentityHashMap<>();
  private final IdentityHashMap<Source.Named, FirstRows> firstRows = new IdentityHashMap<>();
  private final IdentityHashMap<Source.Named, Subtotals> subtotals = new IdentityHashMap<>();
  private final Set<String> words = new HashSet<>();

  private TableStager(Staging staging) throws SQLException {
    this.staging = staging;
    this.tokens = staging.tokens;
    this.filters = new TableFilters(staging);
    IntStream.range(0, tokens.size())
        .filter(tokens::isName)
        .forEach(i -> words.add(tokens.foldedName(i)));
  }

  static void stage(Staging staging, List<Source.Named> tables) throws SQLException {
    TableStager stager = new TableStager(staging);
    for (Source.Named table : tables) {
      stager.reduce(table);
    }
    List<Source.Named> waiting = new ArrayList<>(tables);
    while (!waiting.isEmpty()) {
      Source.Named next =
          waiting.stream().max(Comparator.comparingInt(stager::promise)).orElseThrow();
      waiting.removeIf(next::equals);
      stager.stage(next);
    }
  }

  /** Finds out whether a page or subtotals can stand for the table's rows. */
  private void reduce(Source.Named table) throws SQLException {
    FirstRows first = FirstRows.of(staging, filters, table);
    if (first != null) {
      firstRows.put(table, first);
    } else if (staging.analysis.use(table.number()) != null && !needsAllColumns(table)) {
      Subtotals own = Subtotals.of(staging, filters, table);
      if (own != null
          && subtotals.values().stream()
              .noneMatch(other -> other.select().span().equals(own.select().span()))) {
        subtotals.put(table, own);
      }
    }
  }

  /** Tables that are likely to give few rows go first, so that they can narrow the others. */
  private int promise(Source.Named table) {
    TableUse use = staging.analysis.use(table.number());
    boolean keyed = use != null && !staging.locations.isKeyless(use) && !use.isInDefaultDatabase();
    return (keyed || firstRows.containsKey(table) ? 4 : 0)
        + (lookups(table).isEmpty() ? 0 : 3)
        + (filters.filters(table).isEmpty() ? 0 : 2)
        + (filters.links(table).isEmpty() ? 1 : 0);
  }

  private Map<Stage.Lookup, Expr.Column> lookups(Source.Named table) {
    Map<Stage.Lookup, Expr.Column> lookups = new LinkedHashMap<>();
    for (TableFilters.Link link : filters.links(table)) {
      String column = tokens.foldedName(link.column().name());
      String name = link.otherColumn();
      if (link.other() instanceof Select select) {
        Map<String, Stage.Lookup> outputs = staging.outputs.getOrDefault(select, Map.of());
        Stage.Lookup output =
            name != null ? outputs.get(name) : outputs.values().stream().findFirst().orElse(null);
        if (output != null) {
          lookups.put(
              new Stage.Lookup(column, output.stage(), output.stageColumn()), link.column());
        }
      } else if (name != null && names.containsKey(link.other())) {
        lookups.put(
            new Stage.Lookup(column, requireNonNull(names.get(link.other())), name), link.column());
      }
    }
    return lookups;
  }

  private void stage(Source.Named table) throws SQLException {
    List<Staging.TableText> texts = staging.texts(table);
    List<String> all = staging.columns(table);
    boolean whole = needsAllColumns(table);
    List<String> needed =
        all.stream().filter(name -> whole || words.contains(Tables.fold(name))).toList();
    String columns =
        all.isEmpty() || table.renames()
            ? "*"
            : (needed.isEmpty() ? all.subList(0, 1) : needed)
                .stream().map(tokens.dialect()::quote).collect(joining(", "));
    Map<Stage.Lookup, Expr.Column> lookups = lookups(table);
    String name = staging.newTable();
    Subtotals summed = subtotals.get(table);
    Fragment.Builder empty = select(texts.get(0), table, columns).add(" WHERE 1 = 0");
    Plan.Part sample = texts.get(0).maker().apply(summed == null ? empty : summed.addGroups(empty));
    if (summed != null) {
      summed.rewrite(sample, texts.get(0));
    }
    staging.stages.add(
        new Stage(
            name,
            tokens.name(table.name()),
            true,
            sample,
            List.copyOf(lookups.keySet()),
            known -> parts(table, texts, columns, lookups, known),
            filters.links(table).stream()
                .map(link -> tokens.foldedName(link.column().name()))
                .distinct()
                .toList(),
            groupedKey(table, texts.get(0), sample.database())));
    names.put(table, name);
    int alias = table.alias() < 0 ? table.name() : table.alias();
    staging.last.replace(
        table.span(),
        () ->
            staging
                .last
                .addTable(name)
                .add(" AS ")
                .copyAsWritten(
                    new Span(alias, table.renames() ? tokens.next(alias + 1) : alias + 1)));
  }

  /** As for a star, a NATURAL join, or PostgreSQL's name for a whole row. */
  private boolean needsAllColumns(Source.Named table) {
    Syntax syntax = staging.analysis.syntax();
    return words.contains("natural")
        || syntax.selects().stream()
            .filter(
                select ->
                    select.items().stream()
                        .anyMatch(item -> item.star() && !(item.value() instanceof Expr.Column)))
            .anyMatch(
                select ->
                    select.selection().block().sources().stream()
                        .anyMatch(source -> source == table))
        || syntax.columns().stream()
            .filter(column -> column.qualifier() < 0 || !tokens.isName(column.name()))
            .anyMatch(
                column ->
                    column
                            .block()
                            .resolve(
                                tokens.foldedName(
                                    column.qualifier() < 0 ? column.name() : column.qualifier()))
                        == table);
  }

  /** PostgreSQL lets a query name any column of a table whose primary key it groups by. */
  private List<String> groupedKey(Source.Named table, Staging.TableText text, int database)
      throws SQLException {
    Set<String> grouped = new HashSet<>();
    for (Select select : staging.analysis.syntax().selects()) {
      for (Expr term :
          tokens.dialect().has(Trait.UNGROUPED_COLUMNS_NEED_PRIMARY_KEY)
              ? select.groupBy()
              : List.<Expr>of()) {
        if (requireNonNullElse(new SelectNames(tokens, select).resolve(term, true), term)
                instanceof Expr.Column column
            && staging.owner(column) == table) {
          grouped.add(tokens.foldedName(column.name()));
        }
      }
    }
    if (grouped.isEmpty()) {
      return List.of();
    }
    String name =
        text.copy(new Span(table.first(), table.name() + 1), new Fragment.Builder()).build().text();
    List<String> key = staging.inspector.primaryKey(database, name);
    return key.stream().map(Tables::fold).allMatch(grouped::contains) ? key : List.of();
  }

  private Fragment.Builder select(Staging.TableText text, Source.Named table, String columns)
      throws SQLException {
    Span source = table.renames() ? new Span(table.first(), table.name() + 1) : table.span();
    Fragment.Builder sql = new Fragment.Builder().add("SELECT ");
    Subtotals summed = subtotals.get(table);
    return text.copy(
        source, (summed == null ? sql.add(columns) : summed.addColumns(sql, text)).add(" FROM "));
  }

  private List<Plan.Part> parts(
      Source.Named table,
      List<Staging.TableText> texts,
      String columns,
      Map<Stage.Lookup, Expr.Column> lookups,
      Map<Stage.Lookup, List<Stage.Value>> known)
      throws SQLException {
    IdentityHashMap<Expr.Column, IntFunction<List<String>>> lists = new IdentityHashMap<>();
    for (Map.Entry<Stage.Lookup, List<Stage.Value>> lookup : known.entrySet()) {
      Expr.Column column = requireNonNull(lookups.get(lookup.getKey()));
      Map<Integer, List<String>> bySlot = bySlot(table, column, lookup.getValue());
      List<String> literals = lookup.getValue().stream().map(Stage.Value::literal).toList();
      if (bySlot != null) {
        lists.put(column, slot -> bySlot.getOrDefault(slot, List.of()));
      } else if ((long) literals.size() * texts.size() <= MOST_LISTED) {
        lists.put(column, slot -> literals);
      }
    }
    List<Plan.Part> parts = new ArrayList<>();
    for (Staging.TableText text : texts) {
      int slot = text.place().slot();
      if (lists.values().stream().noneMatch(list -> list.apply(slot).isEmpty())) {
        Fragment.Builder sql = select(text, table, columns).add(" WHERE 1 = 1");
        filters.filters(table).forEach(term -> text.copy(term.span(), sql.add(" AND (")).add(")"));
        lists.forEach(
            (column, list) ->
                text.copy(column.span(), sql.add(" AND "))
                    .add(" IN (" + String.join(", ", list.apply(slot)) + ")"));
        Optional.ofNullable(firstRows.get(table)).ifPresent(first -> first.addTo(sql, text));
        Subtotals summed = subtotals.get(table);
        parts.add(text.maker().apply(summed == null ? sql : summed.addGroups(sql)));
      }
    }
    return parts;
  }

  /**
   * The values by the shard that has their rows; null unless all are sure to be the table's keys.
   */
  private @Nullable Map<Integer, List<String>> bySlot(
      Source.Named table, Expr.Column column, List<Stage.Value> values) throws SQLException {
    TableUse use = staging.analysis.use(table.number());
    String name = use == null ? null : use.keyColumn(tokens.name(column.name()));
    if (use == null || name == null) {
      return null;
    }
    KeyColumn stored = staging.locator.values().column(new Key(use, name), null);
    Placement placement = use.group().placement();
    Map<Integer, List<String>> bySlot = new HashMap<>();
    for (Stage.Value value : values) {
      String key = value.text() == null ? null : stored.matchedBy(value.text());
      if (key == null || (stored.ignoresCase() && placement.keyCase() != KeyCase.LOWER)) {
        return null;
      }
      int slot = Coverage.slotIfAccepted(placement, key);
      if (slot >= 0) {
        bySlot.computeIfAbsent(use.place(slot), unused -> new ArrayList<>()).add(value.literal());
      }
    }
    return bySlot;
  }
}

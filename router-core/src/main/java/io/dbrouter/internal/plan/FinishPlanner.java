package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.sql.Branch;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a query that a database finishes. From the outside in, each SELECT that the shards can run
 * becomes a stage. The tables that then remain are gathered one by one.
 */
final class FinishPlanner {
  /** Each costs a temporary table. MySQL joins at most 61. */
  private static final int MOST_TABLES = 200;

  /** A subquery that has no fitting value is planned twice, and so are all those inside it. */
  private static final int DEEPEST_ANSWER = 3;

  private final Staging staging;
  private final Syntax syntax;
  private final int depth;
  private final List<StagedQuery> before = new ArrayList<>();

  private FinishPlanner(Staging staging, int depth) {
    this.depth = depth;
    this.staging = staging;
    this.syntax = staging.analysis.syntax();
  }

  static StagedQuery plan(Staging staging, Query whole) throws SQLException {
    return new FinishPlanner(staging, 0).plan(whole);
  }

  private StagedQuery plan(Query whole) throws SQLException {
    if (syntax.tables().size() > MOST_TABLES || syntax.selects().size() > 5 * MOST_TABLES) {
      throw Unmergeable.refusal(
          staging.request,
          staging.tokens,
          0,
          "A query of over " + MOST_TABLES + " tables",
          "Split it up.");
    }
    List<Query> queries =
        syntax.queries().stream()
            .filter(
                query ->
                    whole.span().contains(query.span().from())
                        && query.span().to() <= whole.span().to())
            .sorted(Comparator.comparingInt(each -> each.span().from()))
            .toList();
    for (Query query : depth < DEEPEST_ANSWER ? queries : List.<Query>of()) {
      for (Branch branch : query.branches()) {
        if (branch instanceof Select select && !staging.isStaged(select.span().from())) {
          answerSubqueries(select.selection().where());
        }
      }
    }
    for (Query query : queries) {
      for (Branch branch : query.branches()) {
        if (branch instanceof Select select && !staging.isStaged(select.span().from())) {
          stage(select, query.branches().size() == 1 ? query : null);
        }
      }
    }
    Analysis analysis = staging.analysis;
    TableStager.stage(
        staging,
        Stream.of(
                analysis.sharded().stream().map(TableUse::source).toList(),
                analysis.unlistedSources(),
                analysis.broadcast())
            .flatMap(List::stream)
            .filter(
                table -> whole.span().contains(table.first()) && !staging.isStaged(table.first()))
            .toList());
    keepLabels();
    if (staging.tokens.dialect().has(Trait.TEMPORARY_TABLE_ONCE_PER_QUERY)) {
      inlineCommonTables();
    }
    return staging.last.finish(before, staging.stages, whole.span());
  }

  /** A subquery that a condition only compares with is run first, so that shards can test that. */
  private void answerSubqueries(@Nullable Expr condition) throws SQLException {
    if (condition instanceof Expr.And || condition instanceof Expr.Or) {
      for (Expr term : condition.parts()) {
        answerSubqueries(term);
      }
    } else if (condition instanceof Expr.Comparison || condition instanceof Expr.Between) {
      for (Expr operand : condition.parts()) {
        if (operand instanceof Expr.Subquery subquery && canRunFirst(subquery.query().span())) {
          StagedQuery own = new FinishPlanner(staging.fresh(), depth + 1).plan(subquery.query());
          before.add(own);
          staging
              .inspector
              .value(own)
              .ifPresent(value -> staging.answer(subquery.query().span(), value));
        }
      }
    }
  }

  private boolean isInLabel(Span range) {
    return syntax.selects().stream()
        .flatMap(select -> select.items().stream())
        .anyMatch(item -> item.alias() < 0 && item.span().contains(range.from()));
  }

  /** One that has only broadcast tables runs as well on every shard. */
  private boolean canRunFirst(Span subquery) throws SQLException {
    return Stream.concat(
                staging.analysis.sharded().stream().map(TableUse::source),
                staging.analysis.unlistedSources().stream())
            .anyMatch(table -> subquery.contains(table.first()))
        && !Functions.changesWithEachCall(staging.tokens, subquery)
        && !isInLabel(subquery)
        && !staging.usesOuterCommonTable(subquery)
        && staging.hasOwnColumnsOnly(subquery);
  }

  private void stage(Select select, @Nullable Query query) throws SQLException {
    if (query != null && query.unusual() && !query.orderBy().isEmpty()) {
      return;
    }
    int end = query == null || query.orderBy().isEmpty() ? select.span().to() : query.page().from();
    LocalSelect whole = LocalSelect.of(staging, select, query, new Span(select.span().from(), end));
    if (whole != null && (RowStager.stage(whole) || GroupStager.stage(whole))) {
      return;
    }
    // A subquery in HAVING or among the columns may lie apart from the rest.
    LocalSelect source =
        whole != null || !hasOnlyOuterSubqueries(select)
            ? null
            : LocalSelect.of(
                staging, select, query, new Span(select.list().to(), select.groupsAt()));
    if (source != null) {
      GroupStager.stage(source);
    }
  }

  /** Whether the shards would run nothing but FROM and WHERE that names a table. */
  private boolean hasOnlyOuterSubqueries(Select select) {
    return !select.selection().block().seesOuterSources()
        && select.groupBy().stream().noneMatch(term -> term.has(Expr.Subquery.class::isInstance))
        && select.items().stream()
            .noneMatch(item -> item.value().has(Expr.Subquery.class::isInstance))
        && Stream.ofNullable(select.having())
            .noneMatch(
                having ->
                    having.has(
                        part ->
                            part instanceof Expr.Call
                                && part.has(Expr.Subquery.class::isInstance)));
  }

  /** MySQL and H2 label a column with its text, which must not show a temporary table's name. */
  private void keepLabels() {
    for (Select select : syntax.selects()) {
      for (Select.Item item :
          staging.outputs.containsKey(select) ? List.<Select.Item>of() : select.items()) {
        if (staging.tokens.dialect().has(Trait.LABELS_FROM_TEXT)
            && item.alias() < 0
            && !item.star()
            && !staging.isStaged(item.span().from())
            && staging.last.replacesWithin(item.span())) {
          staging.last.label(item, staging.tokens.text(item.span().from(), item.span().to()));
        }
      }
    }
  }

  /** MySQL opens a common table's tables once for each use, so each use needs copies of its own. */
  private void inlineCommonTables() {
    LastQuery last = staging.last;
    for (Select select : syntax.selects()) {
      for (Source source : select.selection().block().sources()) {
        if (source instanceof Source.Common use
            && use.table().isRepeated()
            && !staging.isStaged(use.span().from())) {
          Span body = requireNonNull(use.table().query()).span();
          int name = use.table().name();
          last.replace(
              use.span(),
              () -> {
                last.add("(").copy(body);
                last.add(") AS ").copyAsWritten(new Span(use.span().to() - 1, use.span().to()));
                if (staging.tokens.isOpen(name + 1)) {
                  last.add(" ").copyAsWritten(new Span(name + 1, staging.tokens.next(name + 1)));
                }
              });
        }
      }
    }
  }
}

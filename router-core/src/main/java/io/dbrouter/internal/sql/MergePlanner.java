package io.dbrouter.internal.sql;

import io.dbrouter.internal.sql.Merge.Bound;
import io.dbrouter.internal.sql.Merge.Function;
import io.dbrouter.internal.sql.Merge.Sort;
import io.dbrouter.internal.sql.Merge.Term;
import io.dbrouter.internal.sql.Tokens.Kind;
import io.dbrouter.internal.sql.Tokens.Span;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a query's {@link Merge}, and the hidden columns that it needs. */
final class MergePlanner {
  private final Tokens tokens;
  private final SelectList select;
  private final List<Fragment> hidden = new ArrayList<>();
  private final Map<Span, Term> groups = new LinkedHashMap<>();
  private final Map<Span, Term> aggregates = new HashMap<>();
  private boolean aggregated;

  MergePlanner(Tokens tokens, Span list) {
    this.tokens = tokens;
    this.select = new SelectList(tokens, list);
  }

  /** A clause that is missing is null. */
  Merge plan(
      @Nullable Span groupBy,
      @Nullable Span orderBy,
      @Nullable Bound offset,
      @Nullable Bound limit) {
    aggregated =
        groupBy != null
            || select.expressions().stream()
                .anyMatch(expression -> Expressions.isAggregate(tokens, uncoalesced(expression)));
    for (Span term : items(groupBy)) {
      Span expression = select.resolve(term, true);
      Expressions.checkRowWise(tokens, expression);
      if (!Fragment.of(tokens, expression.from(), expression.to()).parameters().isEmpty()) {
        // The database would not take its hidden copy for the same expression.
        throw Expressions.refusal(
            tokens,
            expression.from(),
            "A grouped expression with a parameter",
            "Write the value as a literal.");
      }
      groups.put(expression, compared(Function.VALUE, expression, null));
    }
    List<Term> outputs = new ArrayList<>();
    if (aggregated && select.hasStar()) {
      throw Expressions.refusal(
          tokens, 1, "A * beside aggregates or GROUP BY", "Name the columns.");
    }
    for (Span expression : select.expressions()) {
      if (aggregated) {
        outputs.add(ofGroup(expression));
      } else {
        Expressions.checkRowWise(tokens, expression);
      }
    }
    List<Sort> order =
        items((aggregated && groupBy == null) ? null : orderBy).stream().map(this::sort).toList();
    return new Merge(
        select.hasStar(),
        hidden.size(),
        order,
        aggregated ? List.copyOf(groups.values()) : null,
        outputs,
        offset,
        limit);
  }

  /** What follows the user's columns. */
  Fragment hiddenColumns() {
    return Fragment.join(
        "",
        IntStream.range(0, hidden.size())
            .mapToObj(i -> hidden.get(i).within(", ", " AS " + Merge.hiddenName(i)))
            .toList());
  }

  private List<Span> items(@Nullable Span clause) {
    return clause == null ? List.of() : tokens.split(clause.from(), clause.to(), ",");
  }

  private Sort sort(Span item) {
    int end = item.to();
    Boolean nullsFirst = null;
    if (tokens.is(end - 2, "NULLS")) {
      nullsFirst = tokens.is(end - 1, "FIRST");
      end -= 2;
    }
    boolean descending = tokens.is(end - 1, "DESC");
    Span expression =
        select.resolve(
            new Span(item.from(), (descending || tokens.is(end - 1, "ASC")) ? end - 1 : end),
            false);
    if (!aggregated) {
      Expressions.checkRowWise(tokens, expression);
    }
    return new Sort(
        aggregated ? ofGroup(expression) : compared(Function.VALUE, expression, null),
        descending,
        nullsFirst);
  }

  private Term ofGroup(Span expression) {
    Span inner = uncoalesced(expression);
    if (Expressions.isAggregate(tokens, inner)) {
      return aggregates.computeIfAbsent(
          expression,
          unused ->
              aggregate(
                  inner,
                  inner.equals(expression)
                      ? null
                      : new BigDecimal(tokens.name(expression.to() - 2))));
    }
    Expressions.checkRowWise(tokens, expression);
    if (expression.length() == 1
        && (tokens.kind(expression.from()) == Kind.NUMBER
            || tokens.kind(expression.from()) == Kind.STRING)) {
      return new Term(Function.CONSTANT, -1, "", null);
    }
    return groups.entrySet().stream()
        .filter(group -> Expressions.areSame(tokens, group.getKey(), expression))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElseThrow(
            () ->
                Expressions.refusal(
                    tokens,
                    expression.from(),
                    "A column that is neither grouped nor aggregated",
                    "Add it to GROUP BY."));
  }

  /** The first argument of {@code COALESCE(x, 0)}; any other expression as it is. */
  private Span uncoalesced(Span expression) {
    int to = expression.to();
    boolean wraps =
        (tokens.is(expression.from(), "COALESCE") || tokens.is(expression.from(), "IFNULL"))
            && Expressions.isCall(tokens, expression)
            && tokens.is(to - 3, ",")
            && tokens.kind(to - 2) == Kind.NUMBER
            && tokens.name(to - 2).matches("\\d{1,30}(\\.\\d{1,30})?");
    return wraps ? new Span(expression.from() + 2, to - 3) : expression;
  }

  private Term aggregate(Span call, @Nullable BigDecimal fallback) {
    Span argument = new Span(call.from() + 2, call.to() - 1);
    if (tokens.is(argument.from(), "DISTINCT")) {
      throw Expressions.refusal(
          tokens,
          call.from(),
          "An aggregate of DISTINCT values",
          "GROUP BY those values, and count or add up the rows.");
    }
    Expressions.checkRowWise(tokens, argument);
    Function function = Function.valueOf(tokens.word(call.from()));
    if (function == Function.MIN || function == Function.MAX) {
      return compared(function, call, fallback);
    }
    boolean isRounded =
        Expressions.isCall(tokens, argument)
            && (tokens.is(argument.from(), "ROUND") || tokens.is(argument.from(), "CAST"));
    if (tokens.dialect == Dialect.MYSQL
        && function != Function.COUNT
        && !isRounded
        && IntStream.range(argument.from(), argument.to()).anyMatch(i -> tokens.is(i, "/"))) {
      // MySQL adds with more digits than it sends.
      throw Expressions.refusal(
          tokens,
          call.from(),
          "A sum of quotients",
          "Put ROUND around the quotient, or divide the result.");
    }
    Term term = term(function, call, fallback);
    hidden.add(Fragment.of(tokens, call.from(), call.to()));
    if (function == Function.AVG) {
      Fragment values = Fragment.of(tokens, argument.from(), argument.to());
      hidden.add(values.within("SUM(", ")"));
      hidden.add(values.within("COUNT(", ")"));
    }
    return term;
  }

  private Term compared(Function function, Span expression, @Nullable BigDecimal fallback) {
    Expressions.checkTimeless(tokens, expression);
    Term term = term(function, expression, fallback);
    Fragment value = Fragment.of(tokens, expression.from(), expression.to());
    hidden.add(value);
    // MySQL does not see that a function of a grouped expression is grouped too.
    Fragment described =
        (aggregated && function == Function.VALUE && tokens.dialect == Dialect.MYSQL)
            ? value.within("ANY_VALUE(", ")")
            : value;
    Merge.describers(tokens.dialect)
        .forEach(around -> hidden.add(described.within(around.get(0), around.get(1))));
    return term;
  }

  private Term term(Function function, Span expression, @Nullable BigDecimal fallback) {
    return new Term(
        function,
        hidden.size(),
        tokens.text(expression.from(), expression.to()).replaceAll("[\\s\\p{Cntrl}]+", " "),
        fallback);
  }
}

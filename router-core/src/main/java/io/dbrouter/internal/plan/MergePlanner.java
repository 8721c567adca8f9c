package io.dbrouter.internal.plan;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out a query's {@link Merge}, and the hidden columns that it needs. */
final class MergePlanner {
  private final Request request;
  private final Tokens tokens;
  private final Query query;
  private final Select select;
  private final SelectNames names;
  private final List<Hidden> hidden = new ArrayList<>();
  private final List<Expr> grouped = new ArrayList<>();
  private final List<Merge.Term> groups = new ArrayList<>();
  private final Map<Span, Merge.Term> aggregates = new HashMap<>();

  /** A column after the user's: a piece of the user's text, with some around it. */
  record Hidden(String before, Span value, String after) {}

  MergePlanner(Request request, Tokens tokens, Query query, Select select) {
    this.request = request;
    this.tokens = tokens;
    this.query = query;
    this.select = select;
    this.names = new SelectNames(tokens, select);
  }

  List<Hidden> hidden() {
    return hidden;
  }

  /** For a query whose every row one shard can finish. */
  Merge rows() {
    List<Merge.Sort> order = new ArrayList<>();
    for (Query.Sort sort : query.orderBy()) {
      Expr value = resolve(sort.value(), false);
      if (select.groupBy().isEmpty() || value.has(Functions::isWindow)) {
        checkRowWise(value);
      }
      order.add(sort(sort, compared(Merge.Function.VALUE, value, null)));
    }
    return new Merge(select.hasStar(), hidden.size(), order, null, List.of());
  }

  /** For a query whose groups have rows on several shards. */
  Merge groups() {
    if (select.distinct()) {
      throw refusal(select.span(), "DISTINCT", "Use GROUP BY on the same columns.");
    } else if (select.having() != null) {
      throw refusal(
          select.having().span(), "HAVING", "Select the aggregate, and filter the groups in Java.");
    } else if (select.rollup()) {
      throw Unmergeable.unknown(request, tokens, select.groupsAt(), "ROLLUP");
    } else if (select.groupBy().isEmpty()
        && select.items().stream()
            .noneMatch(item -> Functions.isPlainAggregate(uncoalesced(item.value())))) {
      select.items().forEach(item -> checkRowWise(item.value()));
    } else if (select.hasStar()) {
      throw refusal(select.list(), "A * beside aggregates or GROUP BY", "Name the columns.");
    }
    for (Expr term : select.groupBy()) {
      Expr value = resolve(term, true);
      checkRowWise(value);
      if (IntStream.range(value.span().from(), value.span().to())
          .anyMatch(i -> tokens.kind(i) == Tokens.Kind.PARAMETER)) {
        // The database would not take its hidden copy for the same expression.
        throw refusal(
            value.span(), "A grouped expression with a parameter", "Write the value as a literal.");
      }
      grouped.add(value);
      groups.add(compared(Merge.Function.VALUE, value, null));
    }
    List<Merge.Term> outputs = select.items().stream().map(item -> ofGroup(item.value())).toList();
    List<Merge.Sort> order =
        query.orderBy().stream()
            .filter(sort -> !groups.isEmpty())
            .map(sort -> sort(sort, ofGroup(resolve(sort.value(), false))))
            .toList();
    return new Merge(false, hidden.size(), order, groups, outputs);
  }

  private static Merge.Sort sort(Query.Sort sort, Merge.Term term) {
    return new Merge.Sort(term, sort.descending(), sort.nullsFirst());
  }

  private Expr resolve(Expr term, boolean inGroupBy) {
    Expr value = names.resolve(term, inGroupBy);
    if (value == null) {
      throw refusal(
          term.span(),
          "A constant, or a name that may be an alias or a column,",
          "Name a column, or use an alias by itself and give it a name that no column has.");
    }
    return value;
  }

  private Merge.Term ofGroup(Expr value) {
    Expr inner = uncoalesced(value);
    if (Functions.isPlainAggregate(inner)) {
      return aggregates.computeIfAbsent(
          value.span(),
          unused -> aggregate((Expr.Call) inner, inner == value ? null : fallback(value)));
    }
    checkRowWise(value);
    if (value instanceof Expr.Literal) {
      return new Merge.Term(Merge.Function.CONSTANT, -1, "", null);
    }
    for (int i = 0; i < grouped.size(); i++) {
      if (names.areSame(grouped.get(i), value)) {
        return groups.get(i);
      }
    }
    throw refusal(
        value.span(), "A column that is neither grouped nor aggregated", "Add it to GROUP BY.");
  }

  /** The first argument of {@code COALESCE(x, 0)}; any other expression as it is. */
  private static Expr uncoalesced(Expr value) {
    return fallback(value) == null ? value : ((Expr.Call) value).parts().get(0);
  }

  private static @Nullable BigDecimal fallback(Expr value) {
    return value instanceof Expr.Call call
            && (call.name().equals("COALESCE") || call.name().equals("IFNULL"))
            && call.parts().size() == 2
            && call.parts().get(1) instanceof Expr.Literal literal
            && literal.value() instanceof BigDecimal number
        ? number
        : null;
  }

  private Merge.Term aggregate(Expr.Call call, @Nullable BigDecimal fallback) {
    if (call.distinct()) {
      throw refusal(
          call.span(),
          "An aggregate of DISTINCT values",
          "GROUP BY those values, and count or add up the rows.");
    }
    call.parts().forEach(this::checkRowWise);
    Merge.Function function = Merge.Function.valueOf(call.name());
    if (function == Merge.Function.MIN || function == Merge.Function.MAX) {
      return compared(function, call, fallback);
    } else if (function != Merge.Function.COUNT && addsQuotients(tokens, call)) {
      throw refusal(
          call.span(),
          "A sum of quotients",
          "Put ROUND around the quotient, or divide the result.");
    }
    Merge.Term term = term(function, call, fallback);
    hidden.add(new Hidden("", call.span(), ""));
    if (function == Merge.Function.AVG) {
      hidden.add(new Hidden("SUM(", call.arguments(), ")"));
      hidden.add(new Hidden("COUNT(", call.arguments(), ")"));
    }
    return term;
  }

  /** MySQL adds those with more digits than it sends. */
  static boolean addsQuotients(Tokens tokens, Expr.Call call) {
    boolean isRounded =
        call.parts().size() == 1
            && (call.parts().get(0) instanceof Expr.Cast
                || (call.parts().get(0) instanceof Expr.Call inner
                    && inner.name().equals("ROUND")));
    return tokens.dialect() == Dialect.MYSQL
        && !isRounded
        && IntStream.range(call.span().from(), call.span().to()).anyMatch(i -> tokens.is(i, "/"));
  }

  private Merge.Term compared(Merge.Function function, Expr value, @Nullable BigDecimal fallback) {
    if (Functions.readsClock(tokens, value.span())) {
      throw refusal(value.span(), "Ordering or grouping by the current time", "Pass the time in.");
    }
    Merge.Term term = term(function, value, fallback);
    hidden.add(new Hidden("(", value.span(), ")"));
    // MySQL does not see that a function of a grouped expression is grouped too.
    boolean wraps =
        !select.groupBy().isEmpty()
            && function == Merge.Function.VALUE
            && tokens.dialect() == Dialect.MYSQL;
    for (List<String> around : Merge.describers(tokens.dialect())) {
      hidden.add(
          new Hidden(
              around.get(0) + (wraps ? "ANY_VALUE(" : ""),
              value.span(),
              (wraps ? ")" : "") + around.get(1)));
    }
    return term;
  }

  private Merge.Term term(Merge.Function function, Expr value, @Nullable BigDecimal fallback) {
    return new Merge.Term(function, hidden.size(), tokens.oneLine(value.span()), fallback);
  }

  private void checkRowWise(Expr value) {
    Expr call = value.find(Functions::maySeeOtherRows);
    if (call == null) {
      return;
    } else if (Functions.isPlainAggregate(call)) {
      throw refusal(
          call.span(),
          "An expression around an aggregate",
          "Select the aggregate by itself, and compute the rest from it.");
    }
    throw Unmergeable.unknown(
        request,
        tokens,
        call.span().from(),
        Functions.isWindow(call)
            ? "A window function"
            : "A function that the router does not know");
  }

  private Refusal refusal(Span at, String what, String wayOut) {
    return Unmergeable.refusal(request, tokens, at.from(), what, wayOut);
  }
}

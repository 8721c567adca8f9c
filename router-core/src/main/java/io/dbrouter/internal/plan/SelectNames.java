package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.Trait;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import io.dbrouter.internal.topology.Tables;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells what the names and positions in a query's GROUP BY and ORDER BY stand for. */
final class SelectNames {
  private final Tokens tokens;
  private final Select select;
  private final Map<String, Expr> byName = new HashMap<>();
  private final Set<String> aliases = new HashSet<>();
  private final Set<String> unclear = new HashSet<>();

  SelectNames(Tokens tokens, Select select) {
    this.tokens = tokens;
    this.select = select;
    select.items().stream().filter(item -> !item.star()).forEach(this::add);
  }

  private void add(Select.Item item) {
    String own =
        item.value() instanceof Expr.Column column ? tokens.foldedName(column.name()) : null;
    String name = item.alias() < 0 ? own : tokens.foldedName(item.alias()).replace("'", "");
    if (name != null) {
      byName.putIfAbsent(name, item.value());
      if (!name.equals(own)) {
        aliases.add(name);
      }
    } else if (!tokens.dialect().has(Trait.LABELS_FROM_TEXT)) {
      // PostgreSQL names a cast after its column and a call after its function.
      Expr first =
          item.value().find(part -> part instanceof Expr.Column || part instanceof Expr.Call);
      if (first instanceof Expr.Column column && hasCast(item.span())) {
        unclear.add(tokens.foldedName(column.name()));
      } else if (first instanceof Expr.Call call && first == item.value()) {
        byName.putIfAbsent(Tables.fold(call.name()), call);
      }
    }
  }

  private boolean hasCast(Span span) {
    return IntStream.range(span.from(), span.to())
        .anyMatch(i -> tokens.is(i, "::") || tokens.is(i, "CAST"));
  }

  /** The expression behind a term; null if that is not sure, or is a constant. */
  @Nullable Expr resolve(Expr term, boolean groups) {
    if (term instanceof Expr.Literal literal && literal.value() instanceof BigDecimal number) {
      int position = number.scale() == 0 && number.precision() < 5 ? number.intValue() : 0;
      boolean known =
          position >= 1
              && position <= select.items().size()
              && select.items().stream().limit(position).noneMatch(Select.Item::star);
      return known ? select.items().get(position - 1).value() : null;
    } else if (!term.has(
        part ->
            part instanceof Expr.Column
                || part instanceof Expr.Call
                || part instanceof Expr.Subquery)) {
      return null;
    }
    String name = bareName(term);
    Expr named = name == null ? null : byName.get(name);
    // Products differ in whether a name that is both means the alias or the column.
    if (named == null) {
      return (name != null && !groups && unclear.contains(name))
              || (!Functions.isPlainAggregate(term) && usesAlias(term))
          ? null
          : term;
    }
    return groups && aliases.contains(name) && named.has(part -> isNamed(part, name))
        ? null
        : named;
  }

  boolean usesAlias(Expr expression) {
    return expression.has(part -> aliases.contains(bareName(part)));
  }

  /** Whether a term of ORDER BY is a position, or the name of one of the query's own columns. */
  boolean isOutput(Expr term) {
    return term instanceof Expr.Literal || byName.containsKey(bareName(term));
  }

  @Nullable String bareName(Expr expression) {
    return expression instanceof Expr.Column column && column.qualifier() < 0
        ? tokens.foldedName(column.name())
        : null;
  }

  private boolean isNamed(Expr expression, @Nullable String name) {
    return expression instanceof Expr.Column column
        && tokens.foldedName(column.name()).equals(name);
  }

  /** Whether both are sure to have one value. Two parameters never are. */
  boolean areSame(Expr one, Expr other) {
    if (one instanceof Expr.Column first
        && other instanceof Expr.Column second
        && (first.qualifier() < 0 || second.qualifier() < 0)) {
      return isNamed(second, tokens.foldedName(first.name()));
    }
    Span left = one.span();
    Span right = other.span();
    return left.equals(right)
        || (left.length() == right.length()
            && IntStream.range(0, left.length())
                .allMatch(i -> areSame(left.from() + i, right.from() + i)));
  }

  private boolean areSame(int one, int other) {
    return tokens.kind(one) != Tokens.Kind.PARAMETER
        && (tokens.kind(one) == Tokens.Kind.WORD
            ? tokens.name(one).equalsIgnoreCase(tokens.name(other))
            : tokens.text(one, one + 1).equals(tokens.text(other, other + 1)));
  }
}

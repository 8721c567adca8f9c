package io.dbrouter.internal.plan;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.sql.Expr;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One call of a statement.
 *
 * @param values the parameters by position, as the driver will get them
 * @param firstParameter where the parameters of this text start, if it was cut from a longer one
 */
public record Request(
    Caller caller,
    String sql,
    Route scope,
    IntFunction<@Nullable Object> values,
    int firstParameter,
    Catalog catalog) {

  /** What a value is that is computed, or was never set. */
  public static final Object UNKNOWN = new Object();

  /** The {@code firstParameter} of a text as the caller gave it. */
  public static final int UNCUT = -1;

  Request with(String other, int first) {
    return new Request(caller, other, scope, values, first, catalog);
  }

  /** The same call, with other knowledge of the databases. */
  public Request seeing(Catalog other) {
    return new Request(caller, sql, scope, values, firstParameter, other);
  }

  public Request under(Route other) {
    return new Request(caller, sql, other, values, firstParameter, catalog);
  }

  /** The value of a parameter or a literal, with any casts left out. */
  @Nullable Object value(Expr expression) {
    if (expression instanceof Expr.Parameter parameter) {
      return values.apply(Math.max(firstParameter, 0) + parameter.position());
    } else if (expression instanceof Expr.Literal literal) {
      return literal.value();
    }
    return expression instanceof Expr.Cast cast ? value(cast.value()) : UNKNOWN;
  }

  Refusal refusal(Refusal.Reason reason, String problem) {
    return new Refusal(reason, caller.name() + " " + problem);
  }
}

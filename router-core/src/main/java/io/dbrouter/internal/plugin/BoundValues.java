package io.dbrouter.internal.plugin;

import io.dbrouter.internal.guard.KeyGuard;
import io.dbrouter.internal.jdbc.Proxies;
import io.dbrouter.internal.sql.Analysis;
import io.dbrouter.internal.sql.KeyUse;
import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Sees the parameters as the driver gets them, after type handlers and other plugins. */
final class BoundValues implements Proxies.Handler, KeyGuard.Values {
  /** What a parameter holds until it is set. It is of no key's type, so the guard skips it. */
  private static final Object UNKNOWN = new Object();

  private final Statement statement;
  private final @Nullable Object[] values;

  BoundValues(Statement statement, Analysis analysis) {
    this.statement = statement;
    this.values = new Object[analysis.keys().isEmpty() ? 0 : analysis.parameterCount()];
    Arrays.fill(values, UNKNOWN);
  }

  /** The statement to set the parameters on. */
  Statement recorder() {
    if (values.length == 0 || !(statement instanceof PreparedStatement)) {
      return statement;
    }
    return statement instanceof CallableStatement
        ? Proxies.of(CallableStatement.class, this)
        : Proxies.of(PreparedStatement.class, this);
  }

  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    Object result = Proxies.forward(statement, method, args);
    if (args.length > 1
        && args[0] instanceof Integer position
        && position <= values.length
        && method.getName().startsWith("set")) {
      values[position - 1] = method.getName().equals("setNull") ? null : args[1];
    }
    return result;
  }

  @Override
  public @Nullable Object of(KeyUse use) {
    return use.parameter() < 0 ? use.literal() : values[use.parameter()];
  }
}

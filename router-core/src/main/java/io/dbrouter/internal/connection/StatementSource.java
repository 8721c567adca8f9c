package io.dbrouter.internal.connection;

import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** Makes the statements of a logical connection. */
public interface StatementSource {
  /** {@code sql} is null for a statement that is not prepared. */
  <S extends Statement> S create(
      LogicalConnection connection, Class<S> type, @Nullable String sql, Preparation preparation);
}

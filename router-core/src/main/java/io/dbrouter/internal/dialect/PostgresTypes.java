package io.dbrouter.internal.dialect;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class PostgresTypes implements TypeRules {
  private static final Set<String> FREE_TEXT = Set.of("varchar", "text", "bpchar", "citext");

  /** The driver reports an enum as a VARCHAR with a name of its own. */
  @Override
  public ValueKind kind(ResultSetMetaData columns, int column, String type, ValueKind byName)
      throws SQLException {
    return byName == ValueKind.UNKNOWN
            && columns.getColumnType(column) == Types.VARCHAR
            && !type.equals("name")
        ? ValueKind.ENUM
        : byName;
  }

  @Override
  public boolean isFreeText(String type) {
    return FREE_TEXT.contains(type);
  }

  @Override
  public String changesItself() {
    return "is_generated = 'ALWAYS'";
  }

  @Override
  public boolean keepsLocalTime() {
    return true;
  }

  @Override
  public boolean keepsInstant(@Nullable Object value) {
    return true;
  }
}

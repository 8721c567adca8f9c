package io.dbrouter.internal.dialect.transfer;

import io.dbrouter.internal.dialect.Dialect;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a temporary table.
 *
 * @param type as DDL spells it
 * @param collation as DDL spells it; null unless it holds text with a collation of its own
 */
public record StagedColumn(String name, String type, @Nullable String collation) {
  private static final Pattern WHOLE =
      Pattern.compile("(?i)(tiny|small|medium|big)?int(eger)?\\b(?!.*(\\[|ARRAY)).*");
  private static final Pattern SHORT_TEXT =
      Pattern.compile("(?i)(varchar|character varying)\\(([0-4]?\\d{1,2})\\)");

  public boolean isWholeNumber() {
    return WHOLE.matcher(type).matches();
  }

  /** Whether a list of its values can stand in SQL, and an index can hold them. */
  public boolean isShort() {
    return isWholeNumber() || SHORT_TEXT.matcher(type).matches() || type.equalsIgnoreCase("uuid");
  }

  /** Whether a value of the other compares with it as the other itself does. */
  public boolean comparesLike(StagedColumn other) {
    return isShort()
        && other.isShort()
        && isWholeNumber() == other.isWholeNumber()
        && type.equalsIgnoreCase("uuid") == other.type.equalsIgnoreCase("uuid")
        && Objects.equals(collation, other.collation);
  }

  String definition(Dialect dialect) {
    return dialect.quote(name) + " " + type + (collation == null ? "" : " COLLATE " + collation);
  }
}

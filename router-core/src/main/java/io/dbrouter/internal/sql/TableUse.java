package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import org.jspecify.annotations.Nullable;

/**
 * A sharded table as a statement spells it.
 *
 * @param head the spelling up to where a suffix goes, with any schema and opening quote
 * @param tail the closing quote, if any
 */
public record TableUse(Table table, @Nullable String schema, String head, String tail) {
  public String spelled(String suffix) {
    return head + (table.split() ? suffix : "") + tail;
  }
}

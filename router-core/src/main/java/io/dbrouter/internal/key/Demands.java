package io.dbrouter.internal.key;

import org.jspecify.annotations.Nullable;

/**
 * What the annotations on a method and its type ask for.
 *
 * @param rule where its key is; null unless it has {@code @DBRouter}
 */
public record Demands(@Nullable KeyRule rule, boolean allShards, boolean acrossDatabases) {
  public boolean isEmpty() {
    return rule == null && !allShards && !acrossDatabases;
  }
}

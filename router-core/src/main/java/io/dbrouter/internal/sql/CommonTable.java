package io.dbrouter.internal.sql;

import org.jspecify.annotations.Nullable;

/** A query that WITH names. The parser completes it, since a recursive one names itself. */
public final class CommonTable {
  private final int name;
  private final boolean recursive;
  private final boolean renames;
  private @Nullable Query query;
  private int uses;
  private boolean namesItself;

  CommonTable(int name, boolean recursive, boolean renames) {
    this.name = name;
    this.recursive = recursive;
    this.renames = renames;
  }

  void define(Body body) {
    query = body instanceof Query own ? own : null;
  }

  void use() {
    uses++;
    namesItself |= query == null;
  }

  /** The token of its name. */
  public int name() {
    return name;
  }

  /** Whether it is used several times, and could be written out in each place. */
  public boolean isRepeated() {
    return uses > 1 && !namesItself;
  }

  /** Null if it is a change with RETURNING. */
  public @Nullable Query query() {
    return query;
  }

  /** Whether it is the same as its query in brackets, in the one place that uses it. */
  public boolean isInlinable() {
    return uses == 1 && !recursive && !renames;
  }
}

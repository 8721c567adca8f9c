package io.dbrouter.internal.scope;

import io.dbrouter.internal.placement.Layout;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * Where a thread's statements go.
 *
 * @param database counted from 0, or {@link #UNSET}
 * @param table counted from 0, or {@link #UNSET} on a route to a whole database
 * @param key the key that chose the shard, or null if the shard was named outright
 * @param origin the annotated method that set the route, if one did
 */
public record Route(int database, int table, @Nullable String key, @Nullable Method origin) {
  public static final int UNSET = -1;
  public static final Route NONE = new Route(UNSET, UNSET, null, null);

  public static Route explicit(int database, int table) {
    return new Route(database, table, null, null);
  }

  public boolean isSet() {
    return database != UNSET;
  }

  /** Equal for routes under which a statement does the same, and so may share a cached result. */
  public int id() {
    return ((database + 1) * (Layout.MAX_COUNT + 1) + table + 1) * 2 + (key == null ? 0 : 1);
  }

  @Override
  public String toString() {
    return "Route[database=" + database + ", table=" + table + "]"; // never the key
  }
}

package io.dbrouter.internal.scope;

import io.dbrouter.internal.placement.Layout;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a thread's statements go.
 *
 * @param database counted from 0, or {@link #UNSET}
 * @param table counted from 0, or {@link #UNSET} on a route to a whole database
 * @param key the key that chose the shard, or null if the shard was named outright
 * @param origin the annotated method that set the route, if one did
 * @param keys on a route that spans shards, the keys that choose them; null for all
 */
public record Route(
    int database,
    int table,
    @Nullable String key,
    @Nullable Method origin,
    @Nullable List<String> keys) {
  public static final int UNSET = -1;
  public static final Route NONE = new Route(UNSET, UNSET, null, null);

  private static final int SEVERAL = -2;

  public Route(int database, int table, @Nullable String key, @Nullable Method origin) {
    this(database, table, key, origin, null);
  }

  /** The route of one statement on several shards. To anything else it is no route. */
  public static Route spanning(@Nullable List<String> keys) {
    return new Route(UNSET, SEVERAL, null, null, keys);
  }

  public boolean spans() {
    return table == SEVERAL;
  }

  /** Whether it spans the shards of no key at all. */
  public boolean hasNoKeys() {
    return keys != null && keys.isEmpty();
  }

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

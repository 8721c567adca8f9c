package io.dbrouter.internal.scope;

import io.dbrouter.internal.key.KeyRule;
import io.dbrouter.internal.topology.Layout;
import io.dbrouter.internal.topology.ShardMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a thread has asked for. Databases and tables are counted from 0. */
@SuppressWarnings("ClassInitializationDeadlock") // only this interface makes a None or an All
public sealed interface Route {
  Route NONE = new None();
  Route ALL = new All();

  /** Stands for the default database, and for no table. */
  int UNSET = -1;

  /** Where SQL goes that the router does not plan. */
  default int database() {
    return UNSET;
  }

  default int table() {
    return UNSET;
  }

  /** Whether it names a place, rather than leaving that to the SQL. */
  default boolean namesPlace() {
    return database() != UNSET;
  }

  /** Equal for scopes under which a statement does the same, and so may share a cached result. */
  default Object id() {
    int place = (database() + 1) * (Layout.MAX_COUNT + 1) + table() + 1;
    int kind = this instanceof Key ? 1 : this instanceof All ? 2 : this instanceof Keys ? 3 : 0;
    ShardMap group = group();
    return group == null || group.name().isEmpty()
        ? (Object) (place * 4 + kind)
        : group.name() + " " + (place * 4 + kind);
  }

  /** The group whose shard or keys it names, if it names any. */
  default @Nullable ShardMap group() {
    return null;
  }

  /** Nothing, so the SQL decides. */
  record None() implements Route {}

  /** Every shard that the SQL does not rule out. */
  record All() implements Route {}

  /**
   * The shard of a key.
   *
   * @param rule of the annotated method that had the key, if one did
   */
  record Key(ShardMap group, String text, int database, int table, @Nullable KeyRule rule)
      implements Route {
    @Override
    public String toString() {
      return "Key[database=" + database + ", table=" + table + "]"; // keys are personal data
    }
  }

  /** The shards of the elements of a mapper method's collection. */
  record Keys(ShardMap group, List<String> texts) implements Route {
    @Override
    public String toString() {
      return "Keys[" + texts.size() + "]";
    }
  }

  /** A shard that was named outright. */
  record Shard(ShardMap group, int database, int table) implements Route {}

  /** A whole database, for the tables that are not split. */
  record Database(ShardMap group, int database) implements Route {}

  /** Where a selectKey runs: with its parent statement, unless it names tables of another group. */
  record Beside(int database, int table, boolean writes, @Nullable ShardMap parentGroup)
      implements Route {}
}

package io.dbrouter.mybatis;

import io.dbrouter.HashStrategy;
import io.dbrouter.ShardRouter;
import io.dbrouter.internal.connection.Pools;
import io.dbrouter.internal.engine.Engine;
import io.dbrouter.internal.engine.Settings;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.Coverage;
import io.dbrouter.internal.placement.Hashes;
import io.dbrouter.internal.placement.KeyCase;
import io.dbrouter.internal.placement.Layout;
import io.dbrouter.internal.placement.Names;
import io.dbrouter.internal.placement.Placement;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.plan.Keyless;
import io.dbrouter.internal.record.LayoutRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.apache.ibatis.session.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Sets the router up for plain MyBatis. It is thread-safe, and leaves the pools for their owner to
 * close.
 *
 * <p>Give {@link #dataSource()} to the MyBatis environment, then call {@link #install}. {@link
 * io.dbrouter.DBRouter} then works on every mapper method that has a statement.
 */
public final class Sharding {
  private final Engine engine;

  private Sharding(Engine engine) {
    this.engine = engine;
  }

  /** Starts a set-up with this many databases, and this many tables in each. */
  public static Builder builder(int dbCount, int tbCount) {
    return new Builder(new Layout(dbCount, tbCount));
  }

  /** The data source that stands for all databases. */
  public DataSource dataSource() {
    return engine.dataSource();
  }

  /** Sets routes by hand. */
  public ShardRouter router() {
    return engine.router();
  }

  /**
   * Adds the plugin to a configuration that uses {@link #dataSource()}, and checks its mappers'
   * keys.
   */
  public void install(Configuration configuration) {
    if (!engine.install(configuration)) {
      throw new Misconfiguration(
          "The MyBatis environment does not use the router's data source.",
          "Create it with Sharding.dataSource().");
    }
    configuration.getMapperRegistry().getMappers().forEach(engine.keyRules()::check);
  }

  /** Creates the physical tables that are missing, from DDL that is written with logical names. */
  public void createSchema(String script) {
    engine.createSchema("the schema script", script);
  }

  /** Collects the settings. Each has the meaning of the starter's property of the same name. */
  public static final class Builder {
    private final Layout layout;
    private final Map<String, Pools> pools = new HashMap<>();
    private final List<Table> tables = new ArrayList<>();
    private String hash = Hashes.DEFAULT;
    private @Nullable KeyCase keyCase;
    private @Nullable String defaultDataSource;
    private Keyless keyless = Keyless.REFUSE;
    private int gatherLimit = Settings.USUAL_GATHER_LIMIT;
    private boolean allowUneven;
    private boolean layoutRecord = true;

    private Builder(Layout layout) {
      this.layout = layout;
    }

    /**
     * Adds a database. The shards are {@code db01}, {@code db02} and so on.
     *
     * @param reserve a second, small pool on the same database, for reads by transactions that are
     *     bound to another. Passing {@code pool} again works, but such reads can then exhaust it.
     */
    public Builder dataSource(String name, DataSource pool, DataSource reserve) {
      if (pools.values().stream().anyMatch(other -> other.main().equals(pool))
          || pools.putIfAbsent(name, new Pools(pool, reserve)) != null) {
        throw new Misconfiguration(
            "The data source " + name + " is given twice.", "Give each database once.");
      }
      return this;
    }

    /** Names the database of the unlisted tables, instead of the first shard. */
    public Builder defaultDataSource(String name) {
      defaultDataSource = name;
      return this;
    }

    /** Lists a sharded table. Only one that is not split may have no key column. */
    public Builder table(String name, @Nullable String column, boolean split) {
      tables.add(Table.listed(name, column, split));
      return this;
    }

    /** Chooses a built-in hash, or one that {@link java.util.ServiceLoader} finds. */
    public Builder hash(String name) {
      hash = name;
      return this;
    }

    /** Says whether keys are folded to lower case before they are hashed. */
    public Builder lowerCaseKeys(boolean lower) {
      keyCase = lower ? KeyCase.LOWER : KeyCase.EXACT;
      return this;
    }

    /** Accepts a layout that its hash cannot fill, for rows that are already stored that way. */
    public Builder allowUneven() {
      allowUneven = true;
      return this;
    }

    /**
     * Runs a statement that has no route and names no key on all shards, instead of refusing it.
     */
    public Builder keylessOnAllShards() {
      keyless = Keyless.ALL_SHARDS;
      return this;
    }

    /** Sets the most rows that one query may gather from its shards into one database. */
    public Builder gatherLimit(int rows) {
      gatherLimit = rows;
      return this;
    }

    /** Neither writes nor checks the databases' layout records. */
    public Builder withoutLayoutRecord() {
      layoutRecord = false;
      return this;
    }

    /**
     * Checks the settings, also against the databases' layout records, and throws {@link
     * io.dbrouter.RoutingException} if they are wrong.
     */
    public Sharding build() {
      List<HashStrategy> known =
          Hashes.all(
              Hashes.FIBONACCI_MULTIPLIER,
              List.of(),
              Thread.currentThread().getContextClassLoader());
      Placement placement =
          new Placement(
              layout, Hashes.named(hash, known), keyCase == null ? KeyCase.EXACT : keyCase);
      Coverage.check(placement, allowUneven);
      Names names = Names.of(layout);
      ShardMap map = new ShardMap(placement, names, new Tables(tables, names));
      Engine engine =
          new Engine(
              new Settings(
                  Topology.of(map),
                  "",
                  defaultDataSource,
                  keyCase != null,
                  layoutRecord ? LayoutRecord.USUAL_TRUST : null,
                  keyless,
                  Settings.USUAL_LOCK_TIMEOUT,
                  gatherLimit),
              pools);
      engine.start(Set.of(), () -> {});
      return new Sharding(engine);
    }
  }
}

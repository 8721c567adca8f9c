package io.dbrouter.spring.internal;

import io.dbrouter.Shard;
import io.dbrouter.internal.engine.Engine;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows the layout, and where a key lives. It knows no URL and no account. */
@Endpoint(id = "dbrouter")
public final class RouterEndpoint {
  private final Engine engine;

  /** A table's JSON. */
  public record Listed(String name, @Nullable String column, boolean split) {
    static Listed of(Table table) {
      return new Listed(table.name(), table.column(), table.split());
    }
  }

  RouterEndpoint(Engine engine) {
    this.engine = engine;
  }

  @ReadOperation
  public Map<String, Object> layout() {
    ShardMap map = engine.map();
    Map<String, Object> layout = new LinkedHashMap<>();
    layout.put("dbCount", map.layout().dbCount());
    layout.put("tbCount", map.layout().tbCount());
    layout.put("hash", map.placement().hash().name());
    layout.put("keyCase", Tables.fold(map.placement().keyCase().name()));
    layout.put("databases", map.names().databases());
    layout.put("defaultDatabase", engine.databases().defaultDatabase().name());
    layout.put("tables", map.tables().listed().stream().map(Listed::of).toList());
    return layout;
  }

  @ReadOperation
  public Shard locate(@Selector String key) {
    return engine.router().locate(key);
  }
}

package io.dbrouter.example;

import io.dbrouter.ShardRouter;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Shows how many rows each physical table holds. */
@RestController
class TableController {
  private final ShardRouter router;
  private final OrderMapper mapper;

  TableController(ShardRouter router, OrderMapper mapper) {
    this.router = router;
    this.mapper = mapper;
  }

  record TableSize(String database, String table, long rows) {}

  @GetMapping("/tables")
  List<TableSize> sizes() {
    List<TableSize> sizes = new ArrayList<>();
    router.forEachShard(
        shard -> {
          String suffix = shard.tableSuffix();
          sizes.add(new TableSize(shard.database(), "orders" + suffix, mapper.countOrders()));
          sizes.add(new TableSize(shard.database(), "order_line" + suffix, mapper.countLines()));
        });
    return sizes;
  }
}

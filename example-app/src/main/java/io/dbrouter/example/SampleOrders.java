package io.dbrouter.example;

import io.dbrouter.Shard;
import io.dbrouter.ShardRouter;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;

/** Gives each sample user an order at start-up, and prints where it is. */
@Component
class SampleOrders implements ApplicationRunner {
  private static final Logger log = LoggerFactory.getLogger(SampleOrders.class);

  private static final List<String> USERS =
      IntStream.rangeClosed(1, 24).mapToObj(i -> "customer" + i).toList();
  private static final List<NewOrder.Item> BASKET =
      List.of(
          new NewOrder.Item("notebook", 2, new BigDecimal("4.50")),
          new NewOrder.Item("pen", 3, new BigDecimal("1.10")));

  private final OrderService orders;
  private final ShardRouter router;

  SampleOrders(OrderService orders, ShardRouter router) {
    this.orders = orders;
    this.router = router;
  }

  @Override
  public void run(ApplicationArguments args) {
    for (String user : USERS) {
      // File databases still hold the samples of an earlier start.
      if (orders.ordersOf(user).isEmpty()) {
        orders.place(new NewOrder(user, BASKET));
      }
      Shard shard = router.locate(user);
      log.info("Orders of {} are in {}.orders{}", user, shard.database(), shard.tableSuffix());
    }
  }
}

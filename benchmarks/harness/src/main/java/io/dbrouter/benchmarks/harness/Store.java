package io.dbrouter.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.transaction.support.TransactionTemplate;

/** How an application uses its mapper under one contender. As it is, it routes nothing by hand. */
public class Store {
  protected final Orders orders;

  private final TransactionTemplate transaction;

  public Store(Orders orders, TransactionTemplate transaction) {
    this.orders = orders;
    this.transaction = transaction;
  }

  /** Makes one call for a user. */
  protected <T> T call(long user, Function<Orders, T> call) {
    return call.apply(orders);
  }

  /** Makes several calls for a user, in one transaction. */
  protected <T> T transact(long user, Function<Orders, T> calls) {
    return requireNonNull(transaction.execute(status -> calls.apply(orders)));
  }

  /** The mapper for calls that only their SQL routes. */
  protected Orders unannotated() {
    return orders;
  }

  /** Runs the work in one transaction, which may write to every database. */
  public int acrossDatabases(IntSupplier work) {
    return requireNonNull(transaction.execute(status -> work.getAsInt()));
  }

  protected List<Order> page(int offset, int limit) {
    return orders.largest(offset, limit);
  }

  /**
   * What a user writes where the router cannot merge. {@code onShard} runs a query on one of the 8.
   */
  protected final List<Order> pageByHand(
      int offset, int limit, BiFunction<Integer, Supplier<List<Order>>, List<Order>> onShard) {
    return IntStream.range(0, 8)
        .boxed()
        .flatMap(shard -> onShard.apply(shard, () -> orders.largest(0, offset + limit)).stream())
        .sorted(
            Comparator.comparingLong(Order::getTotal).reversed().thenComparingLong(Order::getId))
        .skip(offset)
        .limit(limit)
        .toList();
  }
}

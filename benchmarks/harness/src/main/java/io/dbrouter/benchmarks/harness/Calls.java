package io.dbrouter.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.springframework.beans.factory.BeanFactory;

/**
 * The cases. Users 1 to 1,000 each have one order at the start, with their own number as its id.
 */
@State(Scope.Thread)
public class Calls {
  static final int USERS = 1_000;

  private static final AtomicLong ID_BLOCKS = new AtomicLong();
  private static final AtomicReference<@Nullable BeanFactory> SERVED = new AtomicReference<>();

  private final BeanFactory beans = requireNonNull(SERVED.get());
  private final Store store = beans.getBean(Store.class);
  private final Orders unannotated = store.unannotated();
  private long nextId = ID_BLOCKS.incrementAndGet() << 32;
  private int turn = (int) ID_BLOCKS.get() * 379; // so that threads do not move in step

  static void serve(BeanFactory beans) {
    SERVED.set(beans);
  }

  private long nextUser() {
    return ++turn % USERS + 1L;
  }

  @Benchmark
  public Order select() {
    long user = nextUser();
    return store.call(user, orders -> orders.find(new Order(user, user)));
  }

  @Benchmark
  public Order selectUnannotated() {
    long user = nextUser();
    return unannotated.find(new Order(user, user));
  }

  /** Touches one table in any layout, which tells the router's cost from the database's. */
  @Benchmark
  public Order selectOneUser() {
    return store.call(1, orders -> orders.find(new Order(1, 1)));
  }

  @Benchmark
  public int insert() {
    long user = nextUser();
    return store.call(user, orders -> orders.add(new Order(nextId++, user)));
  }

  @Benchmark
  public int transaction() {
    long user = nextUser();
    return store.transact(
        user,
        orders -> {
          Order order = new Order(nextId++, orders.find(new Order(user, user)).getUserId());
          return orders.add(order) + orders.pay(order);
        });
  }

  @Benchmark
  public int insert100() {
    return insertRows(100);
  }

  @Benchmark
  public int insert1000() {
    return insertRows(1_000);
  }

  @Benchmark
  public int insert10000() {
    return insertRows(10_000);
  }

  private int insertRows(int count) {
    long user = nextUser();
    return store.call(
        user,
        orders ->
            orders.addAll(
                new Batch(
                    user, Stream.generate(() -> new Order(nextId++, user)).limit(count).toList())));
  }

  private List<Order> oneForEachUser() {
    return Stream.generate(() -> new Order(nextId++, nextUser())).limit(USERS).toList();
  }

  /** One INSERT of 1,000 rows. */
  @Benchmark
  public int insertMixedKeys() {
    return store.acrossDatabases(() -> unannotated.addAll(new Batch(0, oneForEachUser())));
  }

  /** 1,000 INSERTs through MyBatis's batch executor. */
  @Benchmark
  public int insertMixedBatch() {
    SqlSessionFactory sessions = beans.getBean(SqlSessionFactory.class);
    Class<? extends Orders> type =
        unannotated.getClass().getInterfaces()[0].asSubclass(Orders.class);
    return store.acrossDatabases(
        () -> {
          try (SqlSession session = sessions.openSession(ExecutorType.BATCH)) {
            oneForEachUser().forEach(session.getMapper(type)::add);
            return session.flushStatements().stream()
                .mapToInt(result -> result.getUpdateCounts().length)
                .sum();
          }
        });
  }

  @Benchmark
  public List<Order> groupedCount() {
    return store.call(0, Orders::countByNote);
  }

  @Benchmark
  public List<Order> dynamicSql() {
    long user = nextUser();
    return store.call(user, orders -> orders.search(new Order(user, user)));
  }

  @Benchmark
  public List<Order> page() {
    return store.page(20, 20);
  }
}

package io.dbrouter.benchmarks.bugstack;

import cn.bugstack.middleware.db.router.annotation.DBRouter;
import cn.bugstack.middleware.db.router.annotation.DBRouterStrategy;
import cn.bugstack.middleware.db.router.config.DataSourceAutoConfig;
import cn.bugstack.middleware.db.router.strategy.IDBRouterStrategy;
import io.dbrouter.benchmarks.harness.Batch;
import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Order;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Setup;
import io.dbrouter.benchmarks.harness.Store;
import io.dbrouter.testing.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.support.TransactionTemplate;

/** It was made for Boot 2, whose way of finding its configuration Boot 3 has dropped. */
@Import(DataSourceAutoConfig.class)
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  @Mapper
  @DBRouterStrategy(splitTable = true)
  public interface RoutedOrders extends Orders {
    @Override
    @DBRouter(key = "userId")
    @Select(FIND)
    Order find(Order probe);

    @Override
    @DBRouter(key = "userId")
    @Insert(ADD)
    int add(Order order);

    @Override
    @DBRouter(key = "userId")
    @Insert(ADD_ALL)
    int addAll(Batch batch);

    @Override
    @DBRouter(key = "userId")
    @Update(PAY)
    int pay(Order order);

    @Override
    @DBRouter(key = "userId")
    @Select(SEARCH)
    List<Order> search(Order probe);
  }

  @Bean
  Store store(RoutedOrders mapper, TransactionTemplate template, IDBRouterStrategy router) {
    return new Store(mapper, template) {
      @Override
      protected <T> T transact(long user, Function<Orders, T> calls) {
        router.doRouter(Long.toString(user));
        return routed(() -> super.transact(user, calls));
      }

      @Override
      protected List<Order> page(int offset, int limit) {
        return pageByHand(
            offset,
            limit,
            (shard, query) -> {
              router.setDBKey(shard / 4 + 1);
              router.setTBKey(shard % 4);
              return routed(query);
            });
      }

      private <T> T routed(Supplier<T> work) {
        try {
          return work.get();
        } finally {
          router.clear();
        }
      }
    };
  }

  public static void main(String[] args) throws Exception {
    Contender.serve(
        Application.class,
        Setup.of(args),
        shards -> {
          List<String> settings =
              new ArrayList<>(
                  List.of(
                      "dbCount=2",
                      "tbCount=4",
                      "default=db00",
                      "routerKey=userId",
                      "list=db01,db02",
                      "global.type-class-name=com.zaxxer.hikari.HikariDataSource"));
          for (int i = 0; i <= 2; i++) {
            int index = Math.max(0, i - 1);
            String name = "db0" + i;
            settings.addAll(
                List.of(
                    name + ".url=" + shards.url(index),
                    name + ".username=" + shards.databases().get(index).user(),
                    name + ".password=" + shards.databases().get(index).password(),
                    name
                        + ".driver-class-name="
                        + Server.configured()
                            .pick("org.h2.Driver", "com.mysql.cj.jdbc.Driver", "")));
          }
          return settings.stream()
              .map(setting -> "mini-db-router.jdbc.datasource." + setting)
              .toList();
        });
  }
}

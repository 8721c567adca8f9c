package io.dbrouter.benchmarks.dbrouter;

import io.dbrouter.AllShards;
import io.dbrouter.DBRouter;
import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Order;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** The set-up of the README. */
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  @Mapper
  @DBRouter(key = "userId")
  interface RoutedOrders extends Orders {
    @Override
    @AllShards
    @Select(LARGEST)
    List<Order> largest(@Param("offset") int offset, @Param("limit") int limit);
  }

  @Bean
  Store store(RoutedOrders orders, TransactionTemplate transaction) {
    return new Store(orders, transaction);
  }

  /** The arguments, if any, are the two counts. */
  public static void main(String[] args) throws Exception {
    Contender.serve(
        Application.class,
        args.length > 0 ? Integer.parseInt(args[0]) : 2,
        args.length > 0 ? Integer.parseInt(args[1]) : 4,
        shards -> {
          List<String> properties =
              new ArrayList<>(
                  List.of(
                      "db-router.db-count=" + shards.databases().size(),
                      "db-router.tb-count=" + shards.tbCount(),
                      "db-router.tables.orders.column=user_id",
                      "db-router.datasource-defaults.username=" + shards.databases().get(0).user(),
                      "db-router.datasource-defaults.password="
                          + shards.databases().get(0).password()));
          IntStream.range(0, shards.databases().size())
              .forEach(
                  i ->
                      properties.add(
                          "db-router.datasources.db%02d.url=%s".formatted(i + 1, shards.url(i))));
          return properties;
        });
  }
}

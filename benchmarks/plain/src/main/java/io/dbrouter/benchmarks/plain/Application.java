package io.dbrouter.benchmarks.plain;

import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Setup;
import io.dbrouter.benchmarks.harness.Store;
import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** Plain MyBatis on one table. */
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  @Mapper
  interface PlainOrders extends Orders {}

  @Bean
  Store store(PlainOrders orders, TransactionTemplate transaction) {
    return new Store(orders, transaction);
  }

  public static void main(String[] args) throws Exception {
    Contender.serve(
        Application.class,
        Setup.of(args).unsharded(),
        shards ->
            List.of(
                "spring.datasource.url=" + shards.url(0),
                "spring.datasource.username=" + shards.databases().get(0).user(),
                "spring.datasource.password=" + shards.databases().get(0).password()));
  }
}

package io.dbrouter.benchmarks.shardingsphere;

import static java.util.stream.Collectors.joining;

import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Setup;
import io.dbrouter.benchmarks.harness.Shards;
import io.dbrouter.benchmarks.harness.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** Its driver, with a class-based algorithm. */
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  private static final String RULES =
      """
      rules:
      - !SHARDING
        tables:
          orders:
            actualDataNodes: "%s"
            databaseStrategy: {standard: {shardingColumn: user_id, shardingAlgorithmName: remainder}}
            tableStrategy: {standard: {shardingColumn: user_id, shardingAlgorithmName: remainder}}
        shardingAlgorithms:
          remainder:
            type: CLASS_BASED
            props: {strategy: STANDARD, algorithmClassName: io.dbrouter.benchmarks.shardingsphere.Remainder}
      dataSources:
      """;

  @Mapper
  interface PlainOrders extends Orders {}

  @Bean
  Store store(PlainOrders orders, TransactionTemplate transaction) {
    return new Store(orders, transaction);
  }

  public static void main(String[] args) throws Exception {
    Contender.serve(
        Application.class,
        Setup.of(args),
        shards ->
            List.of(
                // No pool around its own: its connection lists each statement until it is closed,
                // so calls on a pooled one get slower and slower.
                "spring.datasource.type=org.springframework.jdbc.datasource.SimpleDriverDataSource",
                "spring.datasource.driver-class-name=org.apache.shardingsphere.driver.ShardingSphereDriver",
                "spring.datasource.url=jdbc:shardingsphere:absolutepath:" + write(shards)));
  }

  private static Path write(Shards shards) {
    Remainder.divideInto(shards.databases().size(), shards.tbCount());
    List<String> places = new ArrayList<>();
    shards.forEachTable(
        (database, table) -> places.add("db" + shards.databases().indexOf(database) + "." + table));
    String nodes = String.join(",", places);
    String sources =
        IntStream.range(0, shards.databases().size())
            .mapToObj(
                i ->
                    "  db%d: {dataSourceClassName: com.zaxxer.hikari.HikariDataSource, jdbcUrl: '%s', username: '%s', password: '%s'}%n"
                        .formatted(
                            i,
                            shards.url(i),
                            shards.databases().get(i).user(),
                            shards.databases().get(i).password()))
            .collect(joining());
    try {
      Path file =
          Files.writeString(
              Files.createTempFile("sharding", ".yaml"), RULES.formatted(nodes) + sources);
      file.toFile().deleteOnExit();
      return file;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

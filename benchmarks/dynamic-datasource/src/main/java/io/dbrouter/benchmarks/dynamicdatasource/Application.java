package io.dbrouter.benchmarks.dynamicdatasource;

import com.baomidou.dynamic.datasource.toolkit.DynamicDataSourceContextHolder;
import com.baomidou.mybatisplus.extension.plugins.MybatisPlusInterceptor;
import com.baomidou.mybatisplus.extension.plugins.inner.DynamicTableNameInnerInterceptor;
import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Order;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Setup;
import io.dbrouter.benchmarks.harness.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * Neither library hashes, so this routes by hand. That is cheaper than their annotation with an
 * expression.
 */
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  private static final ThreadLocal<String> SUFFIX = new ThreadLocal<>();
  private static final List<String> DATABASES = List.of("db0", "db1");
  private static final List<String> SUFFIXES = List.of("_000", "_001", "_002", "_003");

  @Mapper
  interface PlainOrders extends Orders {}

  @Bean
  MybatisPlusInterceptor tableNames() {
    MybatisPlusInterceptor interceptor = new MybatisPlusInterceptor();
    interceptor.addInnerInterceptor(
        new DynamicTableNameInnerInterceptor((sql, table) -> table + SUFFIX.get()));
    return interceptor;
  }

  private static <T> T onShard(long shard, Supplier<T> work) {
    DynamicDataSourceContextHolder.push(DATABASES.get((int) (shard / 4)));
    SUFFIX.set(SUFFIXES.get((int) (shard % 4)));
    try {
      return work.get();
    } finally {
      DynamicDataSourceContextHolder.poll();
    }
  }

  @Bean
  Store store(PlainOrders mapper, TransactionTemplate template) {
    return new Store(mapper, template) {
      @Override
      protected <T> T call(long user, Function<Orders, T> call) {
        return onShard(user % 8, () -> super.call(user, call));
      }

      @Override
      protected <T> T transact(long user, Function<Orders, T> calls) {
        return onShard(user % 8, () -> super.transact(user, calls));
      }

      @Override
      protected List<Order> page(int offset, int limit) {
        return pageByHand(offset, limit, Application::onShard);
      }
    };
  }

  public static void main(String[] args) throws Exception {
    Contender.serve(
        Application.class,
        Setup.of(args),
        shards -> {
          List<String> properties =
              new ArrayList<>(
                  List.of(
                      "spring.datasource.dynamic.primary=db0",
                      "spring.datasource.dynamic.strict=true"));
          for (int i = 0; i < 2; i++) {
            String prefix = "spring.datasource.dynamic.datasource.db" + i;
            properties.addAll(
                List.of(
                    prefix + ".url=" + shards.url(i),
                    prefix + ".username=" + shards.databases().get(i).user(),
                    prefix + ".password=" + shards.databases().get(i).password()));
          }
          return properties;
        });
  }
}

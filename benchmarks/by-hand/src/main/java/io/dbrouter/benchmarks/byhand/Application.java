package io.dbrouter.benchmarks.byhand;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.dbrouter.benchmarks.harness.Contender;
import io.dbrouter.benchmarks.harness.Orders;
import io.dbrouter.benchmarks.harness.Setup;
import io.dbrouter.benchmarks.harness.Shards;
import io.dbrouter.benchmarks.harness.Store;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Mapper;
import org.mybatis.spring.annotation.MapperScan;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.AbstractDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The least that sharding needs, on one thread: a pool and a table name for each call. */
@EnableAutoConfiguration
@MapperScan(basePackageClasses = Application.class, annotationClass = Mapper.class)
public class Application {
  private static final List<Shard> SHARDS = new ArrayList<>();
  private static int current;

  private record Shard(DataSource pool, String table, Map<String, String> statements) {
    Connection connect() throws SQLException {
      Connection real = pool.getConnection();
      return (Connection)
          Proxy.newProxyInstance(
              Application.class.getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, args) ->
                  method.getName().equals("prepareStatement")
                      ? prepare(real, (String) args[0])
                      : method.invoke(real, args));
    }

    private PreparedStatement prepare(Connection real, String sql) throws SQLException {
      return real.prepareStatement(
          statements.computeIfAbsent(sql, text -> text.replace("orders", table)));
    }
  }

  @Mapper
  interface PlainOrders extends Orders {}

  @Bean
  DataSource dataSource() {
    return new AbstractDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        return SHARDS.get(current).connect();
      }

      @Override
      public Connection getConnection(String user, String password) throws SQLException {
        return getConnection();
      }
    };
  }

  @Bean
  Store store(PlainOrders mapper, TransactionTemplate template) {
    return new Store(mapper, template) {
      @Override
      protected <T> T call(long user, Function<Orders, T> call) {
        current = (int) (user * 7919 % SHARDS.size());
        return super.call(user, call);
      }
    };
  }

  private static List<String> open(Shards shards) {
    Map<Object, DataSource> pools = new HashMap<>();
    for (int i = 0; i < shards.databases().size(); i++) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl(shards.url(i));
      pool.setUsername(shards.databases().get(i).user());
      pool.setPassword(shards.databases().get(i).password());
      pools.put(shards.databases().get(i), pool);
    }
    shards.forEachTable(
        (database, table) ->
            SHARDS.add(new Shard(requireNonNull(pools.get(database)), table, new HashMap<>())));
    return List.of();
  }

  public static void main(String[] args) throws Exception {
    Contender.serve(Application.class, Setup.of(args), Application::open);
  }
}

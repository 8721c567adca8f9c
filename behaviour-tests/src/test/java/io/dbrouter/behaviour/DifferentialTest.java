package io.dbrouter.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.AllShards;
import io.dbrouter.RoutingException;
import io.dbrouter.Shard;
import io.dbrouter.ShardRouter;
import io.dbrouter.testing.Server;
import io.dbrouter.testing.TestDatabase;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.session.ResultHandler;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Generated queries on the shards and on one unsharded table of the same server. None may differ.
 */
class DifferentialTest {
  private static final int QUERIES = Integer.getInteger("differential.queries", 500);

  @Mapper
  interface Queries {
    @AllShards
    @Select("${sql}")
    List<Map<String, Object>> list(String sql, List<Integer> v);

    @AllShards
    @Select("${sql}")
    @org.apache.ibatis.annotations.ResultType(Map.class)
    void stream(String sql, List<Integer> v, ResultHandler<Map<String, Object>> rows);
  }

  private final Server server = Server.configured();

  /** With 3 users most shards are empty. */
  @ParameterizedTest
  @CsvSource({"1, 3, 20", "2, 40, 300"})
  void mergedRowsEqualThoseOfOneTable(long seed, int users, int rows) {
    QueryGenerator generator = new QueryGenerator(seed, server);
    try (Shop shop =
            new Shop(
                server,
                "db-router.tables.sale.column=user_id",
                "db-router.tables.refund.column=user_id");
        SqlSession plain = plainSession(shop.db00)) {
      fill(shop, generator, users, rows);
      Queries sharded = shop.context.getBean(Queries.class);
      int refused = 0;
      for (int i = 0; i < QUERIES; i++) {
        QueryGenerator.Query query = generator.next();
        List<Map<String, Object>> expected =
            plain.getMapper(Queries.class).list(query.sql(), query.values());
        List<Map<String, Object>> merged = new ArrayList<>();
        try {
          if (i % 3 == 0 && !query.sql().contains("GROUP BY")) {
            sharded.stream(query.sql(), query.values(), row -> merged.add(row.getResultObject()));
          } else {
            merged.addAll(sharded.list(query.sql(), query.values()));
          }
          assertThat(comparable(merged, query))
              .as("%s %s", query.sql(), query.values())
              .isEqualTo(comparable(expected, query));
        } catch (RoutingException e) {
          assertThat(e)
              .as(query.sql())
              .hasMessageMatching(
                  "(?s).*(ENUM|DISTINCT|not on the key|around an aggregate|does not know|collation).*");
          refused++;
        }
      }
      System.out.printf(
          "%s, seed %d: %d equal, %d refused%n", server.kind(), seed, QUERIES - refused, refused);
      assertThat(refused).isLessThan(QUERIES / 2);
      shop.assertNothingIsLeftOpen();
    }
  }

  private static SqlSession plainSession(TestDatabase database) {
    var configuration =
        new org.apache.ibatis.session.Configuration(
            new org.apache.ibatis.mapping.Environment(
                "plain",
                new JdbcTransactionFactory(),
                new DriverManagerDataSource(database.url(), database.user(), database.password())));
    configuration.addMapper(Queries.class);
    return new SqlSessionFactoryBuilder().build(configuration).openSession(true);
  }

  private void fill(Shop shop, QueryGenerator generator, int users, int rows) {
    ShardRouter router = shop.context.getBean(ShardRouter.class);
    shop.db00.execute("CREATE TABLE account (user_id BIGINT, balance INT)");
    for (TestDatabase database : List.of(shop.db00, shop.db01, shop.db02)) {
      database.execute(
          server.pick("SELECT 1", "SELECT 1", "CREATE TYPE size AS ENUM ('s', 'm', 'l')"));
      for (String suffix :
          database.equals(shop.db00) ? List.of("") : List.of("_000", "_001", "_002", "_003")) {
        database.execute(
            "CREATE TABLE sale" + suffix + generator.saleColumns(),
            "CREATE TABLE refund" + suffix + " (user_id BIGINT, sale_id BIGINT)");
      }
    }
    for (int id = 1; id <= rows; id++) {
      int user = id * id % 101 % users;
      Shard shard = router.locate(user);
      TestDatabase home = shard.database().equals("db01") ? shop.db01 : shop.db02;
      List<String> inserts =
          List.of(
              "INSERT INTO sale<> VALUES " + generator.sale(id, user),
              "INSERT INTO refund<> VALUES (" + user + ", " + (id % 3 == 0 ? id : -id) + ")");
      inserts.forEach(sql -> shop.db00.execute(sql.replace("<>", "")));
      inserts.forEach(sql -> home.execute(sql.replace("<>", shard.tableSuffix())));
    }
    for (int user = 0; user < users; user += 2) {
      String insert = "INSERT INTO account VALUES (" + user + ", 1)";
      Stream.of(shop.db00, router.locate(user).database().equals("db01") ? shop.db01 : shop.db02)
          .forEach(database -> database.execute(insert));
    }
  }

  private static List<String> comparable(
      List<Map<String, Object>> rows, QueryGenerator.Query query) {
    boolean aggregated = query.sql().matches(".*(COUNT|SUM|AVG|MIN|MAX)\\(.*");
    Stream<String> texts =
        rows.stream()
            .map(
                row ->
                    row == null
                        ? "null"
                        : new TreeMap<>(row)
                            .entrySet().stream()
                                .map(
                                    cell ->
                                        cell.getKey()
                                            + "="
                                            + comparable(
                                                cell.getValue(),
                                                aggregated,
                                                query.sql().contains("(s.weight)")))
                                .toList()
                                .toString());
    return (query.ordered() ? texts : texts.sorted()).toList();
  }

  /**
   * Any of a group's equal spellings may stand for it, and floating-point sums may round
   * differently.
   */
  private static String comparable(Object value, boolean aggregated, boolean floating) {
    String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : value.toString();
    if (aggregated && value instanceof String) {
      text =
          Normalizer.normalize(text, Normalizer.Form.NFD)
              .replaceAll("\\p{M}| +$", "")
              .toUpperCase(Locale.ROOT);
    } else if (value instanceof Double || (floating && value instanceof BigDecimal)) {
      text = new BigDecimal(text).round(new MathContext(12)).stripTrailingZeros().toString();
    }
    // MySQL types a small computed number by the plan that it chooses.
    return (value instanceof Integer && Server.configured().kind() == Server.Kind.MYSQL
            ? "Long"
            : value.getClass().getSimpleName())
        + " "
        + text;
  }
}

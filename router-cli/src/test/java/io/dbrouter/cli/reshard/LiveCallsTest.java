package io.dbrouter.cli.reshard;

import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.cli.reshard.RunningApplication.RoutedSql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.ibatis.session.SqlSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Calls of several parts, and plain JDBC, through the live first sharding of a table with generated
 * ids.
 */
class LiveCallsTest {
  @TempDir Path folder;
  private Growth growth;
  private RunningApplication app;

  @BeforeEach
  void start() throws IOException {
    Growth.assumeServer();
    Cluster cluster =
        new Cluster(
            folder,
            "CREATE TABLE orders (id %s PRIMARY KEY, user_id BIGINT, note VARCHAR(20));"
                .formatted(Cluster.SERVER.pick("", "INT AUTO_INCREMENT", "serial")),
            "orders: {column: user_id}");
    growth =
        new Growth(
            cluster,
            cluster.yml(1, 1, "jump", text -> text.replace("user_id}", "user_id, split: false}")),
            cluster.yml(1, 2, "jump"));
    new RunningApplication(growth.from()).close();
    growth.succeed("start");
    app = new RunningApplication(growth.to().tapped());
    app.engine().stop(); // so that it learns of each switch from a statement
  }

  @AfterEach
  void close() {
    TappedDriver.hook = step -> {};
    if (growth != null) {
      app.close();
      growth.close();
    }
  }

  private static Map<String, Object> order(String note) {
    return new HashMap<>(
        Map.of(
            "user",
            7,
            "note",
            note,
            "lastId",
            Cluster.SERVER.pick("", "LAST_INSERT_ID()", "lastval()")));
  }

  private String stored(Map<String, Object> order) {
    return growth.to().home("orders", 7) + " " + order.get("id") + " " + order.get("note");
  }

  @Test
  void anInsertIsNotRepeatedWhenTheSwitchComesBeforeItsSelectKey() {
    Map<String, Object> order = order("once");
    TappedDriver.once("after INSERT INTO orders.*", () -> growth.succeed("switch"));
    try (SqlSession session = app.open(true)) {
      session.getMapper(RoutedSql.class).add(order);
    }
    assertThat(growth.rows("orders", "id, note", growth.to())).containsExactly(stored(order));
  }

  @Test
  void aBatchKeepsItsEarlierCallsWhenASelectKeyMeetsTheSwitch() {
    Map<String, Object> first = order("first");
    Map<String, Object> second = order("second");
    try (SqlSession session = app.openBatch()) {
      session.getMapper(RoutedSql.class).addWithGeneratedKey(first);
      growth.succeed("switch");
      session.getMapper(RoutedSql.class).add(second);
      session.commit();
    }
    assertThat(growth.rows("orders", "id, note", growth.to()))
        .containsExactly(stored(first), stored(second));
  }

  @Test
  void idsComeBackUnderTheFence() {
    growth.succeed("switch");
    Map<String, Object> first = order("first");
    Map<String, Object> second = order("second");
    try (SqlSession session = app.open(true)) {
      session.getMapper(RoutedSql.class).add(first);
      session.getMapper(RoutedSql.class).addWithGeneratedKey(second);
    }
    assertThat(growth.rows("orders", "id, note", growth.to()))
        .containsExactly(stored(first), stored(second));
  }

  @Test
  void plainJdbcWithNoRouteFollowsTheSwitchAndTheRevert() {
    String append = "UPDATE orders SET note = CONCAT(note, '+') WHERE user_id = 7";
    app.jdbc("INSERT INTO orders (user_id, note) VALUES (7, 'n')");
    for (String step : List.of("switch", "revert")) {
      growth.succeed(step);
      assertThat(app.jdbc(append)).isEqualTo("1");
    }
    growth.succeed("switch");
    growth.cluster().database(1).execute(Growth.AS_THE_TOOL, "UPDATE orders SET note = 'stale'");
    assertThat(app.jdbc("SELECT note FROM orders WHERE user_id = 7")).isEqualTo("n++");
  }
}

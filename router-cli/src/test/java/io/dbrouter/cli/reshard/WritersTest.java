package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.move;
import static io.dbrouter.cli.reshard.Cluster.reshard;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.RoutingException;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.mybatis.Sharding;
import io.dbrouter.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;
import org.apache.ibatis.datasource.unpooled.UnpooledDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under modulo, the key 1 moves from db01 to db02 when one database becomes two. */
class WritersTest extends ClusterTest {
  private Yml from;
  private Yml to;

  @BeforeEach
  void start() {
    useItems("id INT PRIMARY KEY, user_id BIGINT");
    from = cluster.create(1, 1, "modulo");
    to = cluster.yml(2, 1, "modulo", TappedDriver::tap);
    cluster.insert("1.item_000", "VALUES (1, 1)");
    move(from, from).expect(0);
  }

  @AfterEach
  void untap() {
    TappedDriver.hook = step -> {};
  }

  private void once(String moment, Runnable action) {
    TappedDriver.hook =
        step -> {
          if (step.matches("(?is)" + moment)) {
            untap();
            action.run();
          }
        };
  }

  private Sharding application(int dbCount) {
    Sharding.Builder builder =
        Sharding.builder(dbCount, 1).hash("modulo").table("item", "user_id", true);
    for (int number = 1; number <= dbCount; number++) {
      TestDatabase database = cluster.database(number);
      DataSource source =
          new UnpooledDataSource(
              Cluster.SERVER.pick(
                  "org.h2.Driver", "com.mysql.cj.jdbc.Driver", "org.postgresql.Driver"),
              database.url(),
              database.user(),
              database.password());
      builder.dataSource("db0" + number, source, source);
    }
    return builder.build();
  }

  private static void insert(Sharding application, Connection connection, int id)
      throws SQLException {
    try (var unused = application.router().open(1);
        Statement statement = connection.createStatement()) {
      statement.execute("INSERT INTO item_000 VALUES (" + id + ", 1)");
    }
  }

  @Test
  void aForgottenInstanceIsRefusedDuringTheMoveAndAfterIt() throws SQLException {
    Sharding forgotten = application(1);
    try (Connection held = forgotten.dataSource().getConnection()) {
      insert(forgotten, held, 2);
      once(
          "before INSERT INTO .item_000.*",
          () -> {
            assertThatThrownBy(() -> insert(forgotten, held, 3))
                .isInstanceOf(RoutingException.class)
                .hasMessageContaining("being moved");
            assertThatThrownBy(() -> application(2)).hasMessageContaining("being moved");
          });

      reshard("run", from, to).expect(0);

      assertThatThrownBy(() -> insert(forgotten, held, 4)).hasMessageContainingAll("2x1", "1x1");
    }
    assertThatThrownBy(() -> application(1)).hasMessageContaining("reshard run");
    Sharding current = application(2);
    try (Connection connection = current.dataSource().getConnection()) {
      insert(current, connection, 5);
    }
    assertThat(cluster.rows("item", "id", to))
        .containsExactly("2.item_000 1", "2.item_000 2", "2.item_000 5");
  }

  @Test
  void aWriteBehindTheCopyStopsTheSwitch() {
    once("after INSERT INTO db_router_move.*", () -> cluster.insert("1.item_000", "VALUES (2, 1)"));

    reshard("run", from, to).expect(1, "Rows of db01.item_000 have changed");
    reshard("run", from, to).expect(0);

    assertThat(cluster.rows("item", "id", to)).containsExactly("2.item_000 1", "2.item_000 2");
  }

  @Test
  void aDamagedCopyStopsTheSwitchAndIsMadeAgain() {
    once(
        "after INSERT INTO db_router_move.*",
        () -> cluster.database(2).execute("UPDATE item_000 SET id = 9"));

    assertThat(reshard("run", from, to).expect(1, "is not exact").err())
        .containsIgnoringCase("[id] differ");
    reshard("run", from, to).expect(0);

    assertThat(cluster.rows("item", "id", to)).containsExactly("2.item_000 1");
  }

  @Test
  void aWriteBehindTheSwitchIsKeptAndReported() {
    once(
        "after DELETE FROM .item_000. WHERE 1 = 0",
        () ->
            once(
                "after UPDATE db_router_layout.*",
                () -> cluster.insert("1.item_000", "VALUES (2, 1)")));

    reshard("run", from, to)
        .expect(1, "db01.db_router_late1_item_000 holds rows", "The move is done");

    assertThat(cluster.rows("item", "id", to)).containsExactly("2.item_000 1");
    assertThat(cluster.database(1).rows("SELECT id FROM db_router_late1_item_000 ORDER BY id"))
        .containsExactly("1", "2");
  }

  @Test
  void anObstacleThatAppearsAfterThePlanStopsTheSwitch() {
    once(
        "after UPDATE db_router_layout.*",
        () ->
            cluster
                .database(1)
                .execute(
                    "ALTER TABLE item_000 "
                        + Cluster.SERVER.pick(
                            "DROP PRIMARY KEY",
                            "DROP PRIMARY KEY",
                            "DROP CONSTRAINT item_000_pkey")));

    reshard("run", from, to).expect(1, "no primary key");
    reshard("abort", from, to).expect(0);

    assertThat(cluster.rows("item", "id", to)).containsExactly("1.item_000 1");
  }
}

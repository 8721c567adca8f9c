package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.move;
import static io.dbrouter.cli.reshard.Cluster.reshard;
import static io.dbrouter.cli.reshard.TappedDriver.once;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.RoutingException;
import io.dbrouter.cli.Run;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.cli.support.Pause;
import io.dbrouter.mybatis.Sharding;
import io.dbrouter.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.apache.ibatis.datasource.unpooled.UnpooledDataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under modulo, the key 1 moves from db01 to db02 when one database becomes two. */
class WritersTest extends ClusterTest {
  private static final String UPDATE = "UPDATE item_000 SET amount = 7 WHERE id = 1";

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

  /** A transaction that holds the row 1, and a routed update that waits behind it. */
  private final class BlockedUpdate implements AutoCloseable {
    private final Connection holder;
    private final FutureTask<Integer> update;

    BlockedUpdate(Callable<Integer> statement) {
      update = new FutureTask<>(statement);
      try {
        holder = cluster.database(1).connect();
        holder.setAutoCommit(false);
        holder.createStatement().execute("SELECT * FROM item_000 WHERE id = 1 FOR UPDATE");
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      new Thread(update).start();
      String waiting =
          Cluster.SERVER.pick(
              "SELECT 1 FROM INFORMATION_SCHEMA.SESSIONS WHERE BLOCKER_ID IS NOT NULL",
              "SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND state = 'updating'",
              "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
      while (cluster.database(1).rows(waiting).isEmpty()) {
        assertThat(update).isNotDone();
        Pause.of(Duration.ofMillis(10));
      }
    }

    /** Late enough for a tool that does not wait to have read the row. */
    void releaseSoon() {
      CompletableFuture.delayedExecutor(1500, TimeUnit.MILLISECONDS).execute(this::close);
    }

    @Override
    public void close() {
      try (holder) {
        if (!holder.isClosed()) {
          holder.rollback();
        }
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void addAmount() {
    cluster.database(1).execute("ALTER TABLE item_000 ADD COLUMN amount INT DEFAULT 0");
    cluster.write(
        "schema.sql", "CREATE TABLE item (id INT PRIMARY KEY, user_id BIGINT, amount INT)");
  }

  private int routedUpdate() throws SQLException {
    Sharding application = application(1);
    try (var unused = application.router().open(1);
        Connection connection = application.dataSource().getConnection();
        Statement statement = connection.createStatement()) {
      return statement.executeUpdate(UPDATE);
    }
  }

  private int plainUpdate() throws SQLException {
    try (Connection connection = cluster.database(1).connect()) {
      return connection.createStatement().executeUpdate(UPDATE);
    }
  }

  @Test
  void anUpdateThatWaitsForALockIsWaitedOutAndMoves() throws Exception {
    addAmount();
    try (BlockedUpdate blocked = new BlockedUpdate(this::routedUpdate)) {
      once("after UPDATE db_router_layout.*", blocked::releaseSoon);

      reshard("run", from, to).expect(0, "The move is done");

      assertThat(blocked.update.get()).isEqualTo(1);
    }
    assertThat(cluster.rows("item", "amount", to)).containsExactly("2.item_000 7");
  }

  @Test
  void theWaitForWritersIsBoundedAndCanBeAborted() throws Exception {
    addAmount();
    BlockedUpdate blocked = new BlockedUpdate(this::routedUpdate);
    try (blocked) {
      reshard("run --lock-wait 1", from, to)
          .expect(
              1,
              "Waiting up to 1 s for the transactions that write to db01.item_000",
              "a transaction still writes to db01.item_000");
      reshard("abort", from, to).expect(0, "The old layout is back");
    }

    assertThat(blocked.update.get()).isEqualTo(1);
    assertThat(cluster.rows("item", "amount", to)).containsExactly("1.item_000 7");
    reshard("run --lock-wait 0", from, to).expect(2, "--lock-wait is 0");
  }

  @Test
  void anUpdateThatBeginsToWaitDuringTheCopyStopsTheSwitch() throws Exception {
    addAmount();
    once(
        "after INSERT INTO db_router_move.*",
        () -> new BlockedUpdate(this::plainUpdate).releaseSoon());

    reshard("run", from, to).expect(1, "Rows of db01.item_000 have changed");
    reshard("run", from, to).expect(0);

    assertThat(cluster.rows("item", "amount", to)).containsExactly("2.item_000 7");
  }

  @Test
  void anUpdateThatBeginsToWaitAfterTheSwitchIsKeptOrFindsNoRow() throws Exception {
    addAmount();
    List<BlockedUpdate> blocked = new ArrayList<>();
    once(
        "after DELETE FROM .item_000. WHERE 1 = 0",
        () ->
            once(
                "after UPDATE db_router_layout.*",
                () -> {
                  blocked.add(new BlockedUpdate(this::plainUpdate));
                  blocked.get(0).releaseSoon();
                }));

    Run run = reshard("run", from, to);

    // The server decides which of the two that wait comes first.
    if (blocked.get(0).update.get() == 0) {
      run.expect(0);
    } else {
      run.expect(1, "db01.db_router_late1_item_000 holds rows");
      assertThat(cluster.database(1).rows("SELECT amount FROM db_router_late1_item_000"))
          .containsExactly("7");
    }
  }

  @Test
  void aLateRowInADatabaseThatIsDroppedIsNoticed() {
    reshard("run", from, to).expect(0);
    Yml back = cluster.yml(1, 1, "modulo");
    Yml tapped = cluster.yml(2, 1, "modulo", TappedDriver::tap);
    once(
        "after DELETE FROM .item_000. WHERE .id.*",
        () -> once("after COMMIT", () -> cluster.insert("2.item_000", "VALUES (2, 1)")));

    reshard("run", tapped, back).expect(1, "db02.item_000 is no part of the new layout");
    reshard("run", tapped, back).expect(1, "The move is done");

    assertThat(cluster.database(2).rows("SELECT id FROM db_router_late1_item_000"))
        .containsExactly("2");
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

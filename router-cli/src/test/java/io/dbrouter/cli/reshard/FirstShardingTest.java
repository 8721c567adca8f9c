package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.move;
import static io.dbrouter.cli.reshard.Cluster.reshard;
import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.cli.Run;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.testing.TestDatabase;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** From the plain tables account, orders and line in db01, to two databases of two tables. */
class FirstShardingTest extends ClusterTest {
  private static final int OLD_USERS = 60;
  private static final int USERS = 70;

  private Yml plain;
  private Yml split;

  private static String unsplit(String yml) {
    return yml.replace("{column: user_id}", "{column: user_id, split: false}");
  }

  @BeforeEach
  void start() {
    useOrders();
    plain = cluster.yml(1, 1, "jump", FirstShardingTest::unsplit);
    split = cluster.yml(2, 2, "jump", TappedDriver::tap);
    Run.of("schema --apply --config", plain).expect(0);
  }

  private void fillPlainTables() {
    cluster.addUsers(1, OLD_USERS, (table, user) -> "1." + table);
  }

  /** As an application of the new layout leaves it that was started before the rows had moved. */
  private void fallIn(boolean recorded) {
    Run.of("schema --apply --config", split).expect(0);
    if (recorded) {
      move(split, split).expect(0);
    }
    fillPlainTables();
    cluster.addUsers(OLD_USERS + 1, USERS, split::home);
  }

  private void assertSharded(int users) {
    cluster.assertUsersLieAs(split, users);
    assertThat(cluster.database(1).rows("SELECT id FROM orders UNION ALL SELECT n FROM line"))
        .isEmpty();
    Run.of("check --config", split).expect(0);
    reshard("run", plain, split).expect(0, "already");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void plainTablesBecomeShards(boolean recorded) {
    fillPlainTables();
    if (recorded) {
      move(plain, plain).expect(0);
    }

    reshard(recorded ? "run" : "run --writers-stopped", plain, split).expect(0, "The move is done");

    assertSharded(OLD_USERS);
  }

  @Test
  void aPlainTableJoinsTablesThatAreShardedAlready() {
    cluster.close();
    use(
        "CREATE TABLE item (id INT PRIMARY KEY, user_id BIGINT); CREATE TABLE coupon (user_id BIGINT PRIMARY KEY)",
        "item: {column: user_id}");
    Yml before = cluster.create(2, 1, "modulo");
    move(before, before).expect(0);
    List<String> expected = new ArrayList<>();
    Yml after =
        cluster.yml(
            2, 1, "modulo", yml -> yml.replace("item:", "coupon: {column: user_id}, item:"));
    for (int user = 1; user <= OLD_USERS; user++) {
      cluster.insert("1.coupon", "VALUES (" + user + ")");
      expected.add(after.home("coupon", user) + " " + user);
    }

    reshard(
            "run",
            cluster.yml(
                2,
                1,
                "modulo",
                yml -> yml.replace("item:", "coupon: {column: user_id, split: false}, item:")),
            after)
        .expect(0);

    assertThat(cluster.rows("coupon", "*", after)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oldRowsJoinTheNewOnesInSplitTablesThatAreInUse(boolean recorded) {
    fallIn(recorded);

    reshard("plan", plain, split).expect(0, "those of db01.orders join them");
    reshard(recorded ? "run" : "run --writers-stopped", plain, split).expect(0, "The move is done");

    assertSharded(USERS);
  }

  @Test
  void nothingIsCalledDoneWhileAPlainTableHoldsRows() {
    fallIn(true);
    Yml wrong = cluster.yml(1, 1, "jump");

    for (String command : List.of("plan", "run")) {
      for (Yml from : List.of(split, wrong)) {
        assertThat(
                reshard(command + " --many-strays", from, split)
                    .expect(1, "db01.orders holds rows", "From one plain table to shards")
                    .out())
            .doesNotContain("is done", "already have");
      }
    }
  }

  @Test
  void aPlainTableInADefaultDatabaseThatIsNoShardIsNoticed() {
    Run.of("schema --apply --config", split).expect(0);
    TestDatabase legacy = cluster.database(3);
    legacy.execute("CREATE TABLE orders (id INT)", "INSERT INTO orders VALUES (1)");
    Yml withDefault =
        cluster.yml(
            2,
            2,
            "jump",
            yml ->
                yml
                    + "    legacy: {url: '%s', username: '%s', password: '%s'}\n  default-datasource: legacy\n"
                        .formatted(legacy.url(), legacy.user(), legacy.password()));

    move(withDefault, withDefault).expect(1, "legacy.orders holds rows");
  }

  @Test
  void anOldAndANewRowWithOneIdAreRefused() {
    fallIn(true);
    int user =
        IntStream.rangeClosed(1, OLD_USERS)
            .filter(each -> split.home("orders", each).equals(split.home("orders", USERS)))
            .findFirst()
            .orElseThrow();
    cluster.insert("1.orders", "VALUES (%d, %d, 'old')".formatted(1000 + USERS, user));
    List<String> inUse = cluster.rows("orders", "*", split);

    reshard("run", plain, split).expect(1, "db01.orders (id '1070')", "would collide");

    assertThat(cluster.rows("orders", "*", split)).isEqualTo(inUse);
  }

  private void dieAt(String moment) {
    TappedDriver.hook =
        step -> {
          if (step.matches("(?is)" + moment)) {
            throw new SQLException("died");
          }
        };
    reshard("run", plain, split).expect(2, "died");
    TappedDriver.hook = step -> {};
  }

  @Test
  void theWayOutCanBeAbortedAndResumed() {
    fallIn(true);
    List<String> inUse = cluster.rows("orders", "*", split);

    dieAt("after INSERT INTO db_router_move.*");
    reshard("abort", plain, split).expect(0, "The old layout is back");
    assertThat(cluster.rows("orders", "*", split)).isEqualTo(inUse);
    assertThat(cluster.database(1).rows("SELECT id FROM orders")).hasSize(OLD_USERS);

    dieAt("after INSERT INTO db_router_move.*");
    dieAt("before DROP TABLE db_router_stage.*"); // db01 has settled, and db02 has not
    reshard("run", plain, split).expect(0, "The move is done");

    assertSharded(USERS);
  }

  @Test
  void theWayOutIsFinishedOnlyWithItsOwnFiles() {
    fallIn(true);
    TappedDriver.once(
        "after INSERT INTO db_router_move.*",
        () ->
            TappedDriver.hook =
                step -> {
                  if (step.startsWith("after UPDATE db_router_layout")) {
                    throw new SQLException("died");
                  }
                });
    reshard("run", plain, split).expect(2, "at the switch");
    TappedDriver.hook = step -> {};

    reshard("run", split, split).expect(1, "Finish it with the files that began it");
    reshard("run", plain, split).expect(0);

    assertSharded(USERS);
  }
}

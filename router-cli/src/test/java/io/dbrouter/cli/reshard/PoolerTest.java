package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.move;
import static io.dbrouter.cli.reshard.Cluster.reshard;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dbrouter.cli.Run;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.testing.Server;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Through PgBouncer in transaction mode, at the host and port in TEST_DB_POOLER. */
class PoolerTest extends ClusterTest {
  private static final String POOLER = System.getenv("TEST_DB_POOLER");
  private static final String SESSION =
      """
      SELECT concat_ws(' ', current_setting('row_security'), current_setting('statement_timeout'),
        current_setting('search_path'), current_setting('default_transaction_isolation'),
        current_setting('work_mem'), current_setting('extra_float_digits'),
        (SELECT count(*) FROM pg_prepared_statements),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()))
      """;

  @BeforeAll
  static void withAPooler() {
    onlyOn(Server.Kind.POSTGRESQL);
    assumeTrue(POOLER != null);
  }

  private static String pooled(String text) {
    return text.replaceAll("//[^/]+/", "//" + POOLER + "/");
  }

  /** What other clients find. Each holds its session, so together they get all of the pool's. */
  private List<String> sessions() throws SQLException {
    List<Connection> clients = new ArrayList<>();
    List<String> found = new ArrayList<>();
    try {
      for (int i = 0; i < 8; i++) {
        Connection client =
            DriverManager.getConnection(
                pooled(cluster.database(1).url()) + "?prepareThreshold=0",
                cluster.database(1).user(),
                cluster.database(1).password());
        clients.add(client);
        client.setAutoCommit(false);
        ResultSet row = client.createStatement().executeQuery(SESSION);
        row.next();
        found.add(row.getString(1));
      }
      for (Connection client : clients) {
        client.rollback();
      }
    } finally {
      for (Connection client : clients) {
        client.close();
      }
    }
    return found;
  }

  @Test
  void nothingStaysInTheSessionsThatOtherClientsGet() throws SQLException {
    useOrders();
    String name = cluster.database(1).rows("SELECT current_database()").get(0);
    cluster
        .database(1)
        .execute(
            "ALTER DATABASE " + name + " SET statement_timeout = '77s'",
            "ALTER DATABASE " + name + " SET default_transaction_isolation = 'repeatable read'");
    UnaryOperator<String> edit =
        yml ->
            TappedDriver.tap(pooled(yml))
                .replace(
                    "username:",
                    "hikari: {schema: public, connection-init-sql: SET work_mem = 5000}, username:");
    Yml from = cluster.yml(2, 1, "modulo", edit);
    Yml to = cluster.yml(3, 1, "modulo", edit);
    List<String> before = sessions();
    List<Run> second = new ArrayList<>();

    Run.of("schema --apply --config", from).expect(0);
    assertThat(sessions()).isEqualTo(before);
    cluster.addUsers(from, 20);
    Run.of("check --config", from).expect(0);
    assertThat(sessions()).isEqualTo(before);

    TappedDriver.once("before INSERT INTO db_router_move.*", () -> second.add(move(from, to)));
    move(from, to).expect(0);

    second.get(0).expect(1, "Another reshard");
    cluster.assertUsersLieAs(to, 20);
    assertThat(sessions()).isEqualTo(before);
    reshard("run", to, from).expect(0);
    cluster.assertUsersLieAs(from, 20, to);
  }

  @Test
  void aStatementThatNeedsNoTransactionStillRuns() {
    useItems("id INT PRIMARY KEY, user_id BIGINT");
    cluster.create(1, 1, "modulo");

    Run.of(
            "schema --apply --config",
            cluster.yml(1, 1, "modulo", PoolerTest::pooled),
            "--script",
            cluster.write("later.sql", "CREATE INDEX CONCURRENTLY by_user ON item (user_id)"))
        .expect(0);

    assertThat(cluster.database(1).rows("SELECT 1 FROM pg_indexes WHERE tablename = 'item_000'"))
        .hasSize(2);
  }
}

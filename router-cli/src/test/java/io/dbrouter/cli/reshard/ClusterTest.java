package io.dbrouter.cli.reshard;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dbrouter.testing.Server;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder, and drops the databases that it made. */
abstract class ClusterTest {
  @TempDir Path folder;
  Cluster cluster;

  void use(String script, String tables) {
    cluster = new Cluster(folder, script, tables);
  }

  static void onlyOn(Server.Kind kind) {
    assumeTrue(Cluster.SERVER.kind() == kind);
  }

  void useOrders() {
    use(Cluster.ORDERS, Cluster.ORDER_TABLES);
  }

  void useItems(String columns) {
    use("CREATE TABLE item (" + columns + ")", "item: {column: user_id}");
  }

  @AfterEach
  void dropDatabases() {
    TappedDriver.hook = step -> {};
    if (cluster != null) {
      cluster.close();
    }
  }
}

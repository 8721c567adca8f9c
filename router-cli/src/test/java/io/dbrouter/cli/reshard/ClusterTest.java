package io.dbrouter.cli.reshard;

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

  void useOrders() {
    use(Cluster.ORDERS, Cluster.ORDER_TABLES);
  }

  void useItems(String columns) {
    use("CREATE TABLE item (" + columns + ")", "item: {column: user_id}");
  }

  @AfterEach
  void dropDatabases() {
    if (cluster != null) {
      cluster.close();
    }
  }
}

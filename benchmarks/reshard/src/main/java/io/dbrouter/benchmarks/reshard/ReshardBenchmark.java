package io.dbrouter.benchmarks.reshard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Grows 8x32 to 9x32 on MySQL, by a bare JDBC loop and by the tool, each on a fresh copy. */
public final class ReshardBenchmark {
  private static final int ROUNDS = 3;

  private ReshardBenchmark() {}

  /** The one argument is the tool's jar. */
  public static void main(String[] args) throws Exception {
    System.out.println(
        "| rows moved | bare loop | reshard run | ratio |\n| --- | --- | --- | --- |");
    for (int round = 0; round < ROUNDS; round++) {
      double bare;
      try (Orders orders = new Orders()) {
        long start = System.nanoTime();
        loop(orders);
        bare = (System.nanoTime() - start) / 1e9;
        orders.checkGrown();
      }
      try (Orders orders = new Orders()) {
        long start = System.nanoTime();
        reshard(orders, args[0]);
        double tool = (System.nanoTime() - start) / 1e9;
        System.out.printf(
            Locale.ROOT,
            "| %.1f%% | %.1f s | %.1f s | %.2f |%n",
            100.0 * orders.checkGrown() / Orders.ROWS,
            bare,
            tool,
            tool / bare);
      }
    }
  }

  /** One scan, and one batch of inserts and of deletes for each table. It checks nothing. */
  private static void loop(Orders orders) throws SQLException {
    try (Connection ninth = orders.connect(8)) {
      for (int database = 0; database < 8; database++) {
        try (Connection source = orders.connect(database)) {
          source.setAutoCommit(false);
          for (int table = 0; table < Orders.TABLES; table++) {
            moveRows(source, ninth, Orders.table(table));
            source.commit();
          }
        }
      }
    }
  }

  private static void moveRows(Connection source, Connection ninth, String table)
      throws SQLException {
    try (Statement scan = source.createStatement();
        ResultSet rows = scan.executeQuery("SELECT * FROM " + table);
        PreparedStatement insert = ninth.prepareStatement(Orders.INSERT.formatted(table));
        PreparedStatement delete =
            source.prepareStatement("DELETE FROM " + table + " WHERE id = ?")) {
      while (rows.next()) {
        if (Orders.slot(rows.getLong(2), 9) / Orders.TABLES == 8) {
          for (int i = 1; i <= 5; i++) {
            insert.setObject(i, rows.getObject(i));
          }
          insert.addBatch();
          delete.setLong(1, rows.getLong(1));
          delete.addBatch();
        }
      }
      insert.executeBatch();
      delete.executeBatch();
    }
  }

  private static void reshard(Orders orders, String jar) throws IOException, InterruptedException {
    Path from = properties(orders, 8);
    Path to = properties(orders, 9);
    try {
      Process tool =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Xmx128m",
                  "-jar",
                  jar,
                  "reshard",
                  "run",
                  "--writers-stopped",
                  "--from",
                  from.toString(),
                  "--to",
                  to.toString())
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      if (tool.waitFor() != 0) {
        throw new IllegalStateException("reshard failed.");
      }
    } finally {
      Files.delete(from);
      Files.delete(to);
    }
  }

  private static Path properties(Orders orders, int dbCount) throws IOException {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "db-router.db-count=" + dbCount,
                "db-router.tb-count=" + Orders.TABLES,
                "db-router.tables.orders.column=user_id"));
    IntStream.range(0, dbCount)
        .forEach(i -> lines.addAll(orders.databases.get(i).properties("db0" + (i + 1))));
    return Files.write(Files.createTempFile("layout", ".properties"), lines);
  }
}

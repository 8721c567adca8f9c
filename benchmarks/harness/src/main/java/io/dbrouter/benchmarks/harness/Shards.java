package io.dbrouter.benchmarks.harness;

import io.dbrouter.testing.Server;
import io.dbrouter.testing.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The physical tables, made and read over plain JDBC. */
public record Shards(List<TestDatabase> databases, int tbCount) implements AutoCloseable {
  /**
   * Each setting that ShardingSphere would choose by itself is given, so that all have the same.
   */
  private static final List<String> MYSQL_SETTINGS =
      List.of(
          "useLocalSessionState=true",
          "rewriteBatchedStatements=true",
          "useSSL=false",
          "allowPublicKeyRetrieval=true",
          "useServerPrepStmts=false",
          "cachePrepStmts=false",
          "cacheServerConfiguration=false",
          "elideSetAutoCommits=false",
          "maintainTimeStats=true",
          "netTimeoutForStreamingResults=600",
          "tinyInt1isBit=true",
          "zeroDateTimeBehavior=EXCEPTION");

  /** With no tables to split into, there is one table without a suffix. */
  public static Shards create(int dbCount, int tbCount) {
    Shards shards =
        new Shards(Stream.generate(Server.configured()::create).limit(dbCount).toList(), tbCount);
    for (int i = 0; i < dbCount; i++) {
      // H2 takes its settings from the first connection.
      new JdbcTemplate(
              new DriverManagerDataSource(
                  shards.url(i),
                  shards.databases.get(i).user(),
                  shards.databases.get(i).password()))
          .execute("SELECT 1");
    }
    shards.forEachTable(
        (database, table) ->
            database.execute(
                "CREATE TABLE "
                    + table
                    + " (id BIGINT PRIMARY KEY, user_id BIGINT NOT NULL, total BIGINT NOT NULL, note VARCHAR(99))"));
    return shards;
  }

  /**
   * By default H2 keeps only 8 parsed statements, and answers a repeated query from its last
   * result.
   */
  public String url(int index) {
    String url = databases.get(index).url();
    return url.startsWith("jdbc:h2")
        ? url + ";QUERY_CACHE_SIZE=1024;OPTIMIZE_REUSE_RESULTS=0"
        : url + "?" + String.join("&", MYSQL_SETTINGS);
  }

  /** Each row of each table, as its columns joined by spaces. */
  List<String> rows(String columns) {
    List<String> rows = new ArrayList<>();
    forEachTable(
        (database, table) -> rows.addAll(database.rows("SELECT " + columns + " FROM " + table)));
    return rows;
  }

  void removeNewRows() {
    forEachTable(
        (database, table) ->
            database.execute("DELETE FROM " + table + " WHERE id > " + Calls.USERS));
  }

  public void forEachTable(BiConsumer<TestDatabase, String> action) {
    databases.forEach(
        database ->
            IntStream.range(0, Math.max(1, tbCount))
                .forEach(
                    i ->
                        action.accept(
                            database, tbCount == 0 ? "orders" : "orders_%03d".formatted(i))));
  }

  @Override
  public void close() {
    databases.forEach(TestDatabase::close);
  }
}

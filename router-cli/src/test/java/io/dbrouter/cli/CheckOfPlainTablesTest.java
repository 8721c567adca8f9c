package io.dbrouter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.testing.Server;
import io.dbrouter.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckOfPlainTablesTest {
  @AutoClose private final TestDatabase db00 = Server.configured().create();
  @AutoClose private final TestDatabase db01 = Server.configured().create();
  private Path config;

  @BeforeEach
  void setUp(@TempDir Path folder) throws IOException {
    List<String> lines = new ArrayList<>(db00.properties("db00"));
    lines.addAll(db01.properties("db01"));
    lines.add(
        """
        db-router.db-count=1
        db-router.tb-count=1
        db-router.default-datasource=db00
        db-router.tables.orders.column=user_id
        db-router.tables.account.column=user_id
        db-router.tables.account.split=false
        """);
    config = Files.write(folder.resolve("application.properties"), lines);
    db01.execute(
        "CREATE TABLE orders_000 (user_id INT)",
        "CREATE TABLE account (user_id INT)",
        "INSERT INTO orders_000 VALUES (1)",
        "INSERT INTO account VALUES (1)");
  }

  @ParameterizedTest
  @CsvSource({"db01, orders", "db00, orders", "db00, account"})
  void reportsAPlainTableWhileItHasRows(String name, String table) {
    TestDatabase database = name.equals("db00") ? db00 : db01;
    database.execute("CREATE TABLE " + table + " (user_id INT)");
    Run.of("check --config", config).expect(0);

    database.execute("INSERT INTO " + table + " VALUES (7)");

    Run run =
        Run.of("check --config", config)
            .expect(
                1,
                "Fault: The plain table " + name + "." + table + " holds rows",
                "db-router reshard run --from OLD.yml --to NEW.yml",
                "From one plain table to shards");
    assertThat(run.out()).doesNotContain("moves misplaced rows");
  }

  @Test
  void aViewOfTheShardsIsNoPlainTable() {
    db01.execute("CREATE VIEW orders AS SELECT * FROM orders_000");

    Run.of("check --config", config).expect(0);
  }

  @Test
  void saysSoIfTheDefaultDatabaseCannotBeSearched() throws IOException {
    Files.writeString(
        config, Files.readString(config) + "db-router.datasources.db00.password=wrong");
    db00.execute("SELECT 1"); // H2 makes a database at its first connection

    Run.of("check --config", config).expect(0, "plain tables with rows has failed on db00");
  }
}

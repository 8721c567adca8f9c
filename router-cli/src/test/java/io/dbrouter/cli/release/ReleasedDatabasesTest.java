package io.dbrouter.cli.release;

import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dbrouter.RoutingException;
import io.dbrouter.cli.Run;
import io.dbrouter.testing.Server;
import io.dbrouter.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.ibatis.datasource.pooled.PooledDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Today's code takes over databases in each state that the first release's code leaves them in. */
class ReleasedDatabasesTest {
  private static final int USERS = 12;
  private static final String RECORD_WRITE = "(INSERT INTO|UPDATE) db_router_layout";

  private final Server server = Server.configured();
  private final List<TestDatabase> databases = new ArrayList<>();
  private final Application today = new Application();
  private Release release;
  @TempDir Path folder;

  @BeforeEach
  void setUp() throws IOException {
    release = Release.get();
    Stream.generate(server::create).limit(3).forEach(databases::add);
    Files.writeString(
        folder.resolve("schema.sql"),
        """
        CREATE TABLE account (user_id INT PRIMARY KEY);
        CREATE TABLE orders (user_id INT PRIMARY KEY, note VARCHAR(9));
        """);
  }

  @AfterEach
  void dropDatabases() {
    databases.forEach(TestDatabase::close);
  }

  private Path yml(int dbCount) throws IOException {
    return yml(dbCount, UnaryOperator.identity());
  }

  private Path yml(int dbCount, UnaryOperator<String> edit) throws IOException {
    StringBuilder text =
        new StringBuilder(
            """
            db-router.tb-count=2
            db-router.hash=modulo
            db-router.layout-trust=100ms
            db-router.schema=classpath:schema.sql
            db-router.tables.orders.column=user_id
            db-router.tables.account.column=user_id
            db-router.tables.account.split=false
            db-router.db-count="""
                + dbCount);
    for (int i = 0; i < dbCount; i++) {
      databases.get(i).properties("db0" + (i + 1)).forEach(line -> text.append('\n').append(line));
    }
    return Files.writeString(
        Files.createTempFile(folder, "layout", ".properties"), edit.apply(text.toString()));
  }

  /** Runs an application that adds the users from {@code first} to {@code last}. */
  private void serve(
      BiConsumer<List<DataSource>, List<Integer>> application, int dbCount, int first, int last) {
    serve(application, dbCount, first, last, UnaryOperator.identity());
  }

  private void serve(
      BiConsumer<List<DataSource>, List<Integer>> application,
      int dbCount,
      int first,
      int last,
      UnaryOperator<String> url) {
    // The driver is found by the URL; the pool only insists on some driver's name.
    List<PooledDataSource> pools =
        databases.stream()
            .limit(dbCount)
            .map(
                each ->
                    new PooledDataSource(
                        "org.h2.Driver", url.apply(each.url()), each.user(), each.password()))
            .toList();
    try {
      application.accept(List.copyOf(pools), IntStream.rangeClosed(first, last).boxed().toList());
    } finally {
      pools.forEach(PooledDataSource::forceCloseAll);
    }
  }

  @Test
  void theReleaseIsRefusedDuringALiveMoveAndServesAfterIt() throws Exception {
    assumeTrue(server.kind() != Server.Kind.H2);
    Path from = yml(1);
    Path to = yml(2);
    Run.of("schema --apply --config", from).expect(0);
    serve(release.application(), 1, 1, USERS);
    for (String step : List.of("start", "switch")) {
      Run.of("reshard", step, "--from", from, "--to", to).expect(0);
      for (int dbCount : List.of(1, 2)) {
        assertThatThrownBy(() -> serve(release.application(), dbCount, 99, 99))
            .hasMessageContaining("has format 2");
      }
    }
    Run.of("reshard finish --from", from, "--to", to).expect(0);
    serve(release.application(), 2, USERS + 1, USERS + 2);
  }

  /** The release's tool writes the records, since it can give them a short interval of trust. */
  private void fillByRelease(int dbCount) throws Exception {
    Path yml = yml(dbCount);
    release.run("schema --apply --config", yml).expect(0);
    release.run("reshard run --writers-stopped --from", yml, "--to", yml).expect(0);
    serve(release.application(), dbCount, 1, USERS);
  }

  private void killReleasedMove(int from, int to, List<String> statements) throws Exception {
    try (MortalDriver driver = new MortalDriver(statements)) {
      Run run =
          release.run(
              "reshard run --writers-stopped --from",
              yml(from, MortalDriver::mortal),
              "--to",
              yml(to, MortalDriver::mortal));
      assertThat(driver.isDead()).as("it died, after %s", run).isTrue();
    }
  }

  private List<String> tables(TestDatabase database) {
    return database.rows(
        "SELECT LOWER(table_name) FROM information_schema.tables WHERE table_schema = "
            + server.pick("CURRENT_SCHEMA", "DATABASE()", "current_schema()"));
  }

  private List<String> rows(TestDatabase database, String columns, String table) {
    return tables(database).contains(table)
        ? database.rows("SELECT " + columns + " FROM " + table)
        : List.of();
  }

  /** Each database's state, or "none". */
  private String states() {
    return databases.stream()
        .map(
            database ->
                rows(database, "content", "db_router_layout").stream()
                    .map(content -> content.replaceFirst("(?s).*state=(\\w+).*", "$1"))
                    .findFirst()
                    .orElse("none"))
        .collect(joining(" "));
  }

  /** Every row lies once where that many databases put it, and no table of a move is left. */
  private void assertStored(int dbCount, int users) {
    for (int i = 0; i < databases.size(); i++) {
      TestDatabase database = databases.get(i);
      List<String> accounts = new ArrayList<>();
      for (int table = 0; table < 2; table++) {
        int slot = i * 2 + table;
        List<Integer> own =
            IntStream.rangeClosed(1, users)
                .filter(user -> Integer.toString(user).hashCode() % (dbCount * 2) == slot)
                .boxed()
                .toList();
        assertThat(rows(database, "user_id, note", "orders_00" + table))
            .containsExactlyInAnyOrderElementsOf(
                own.stream().map(user -> user + " n" + user).toList());
        own.forEach(user -> accounts.add(user.toString()));
      }
      assertThat(rows(database, "user_id", "account"))
          .containsExactlyInAnyOrderElementsOf(accounts);
      assertThat(tables(database))
          .isSubsetOf("account", "orders_000", "orders_001", "db_router_layout");
    }
  }

  /** Both releases then use the databases, as they do during a deployment. */
  private void assertServes(int dbCount, String states) throws Exception {
    serve(today, dbCount, USERS + 1, USERS + 2);
    serve(release.application(), dbCount, USERS + 3, USERS + 4);
    assertStored(dbCount, USERS + 4);
    assertThat(states()).isEqualTo(states);
    Run.of("check --config", yml(dbCount)).expect(0);
  }

  @Test
  void opensActiveDatabases() throws Exception {
    release.run("schema --apply --config", yml(2)).expect(0);
    serve(release.application(), 2, 1, USERS);
    assertThat(states()).isEqualTo("active active none");

    assertThatThrownBy(() -> serve(today, 3, 1, 1)).hasMessageContaining("are stored as");
    assertServes(2, "active active none");
  }

  @ParameterizedTest
  @CsvSource({"2, founding none none", "3, founding founding none", "4, active founding none"})
  void completesAFirstStartThatDied(int write, String states) throws Exception {
    release.run("schema --apply --config", yml(2)).expect(0);
    try (var unused = new MortalDriver(nCopies(write, RECORD_WRITE))) {
      assertThatThrownBy(() -> serve(release.application(), 2, 1, 1, MortalDriver::mortal))
          .hasMessageContaining("died");
    }
    assertThat(states()).isEqualTo(states);

    serve(today, 2, 1, USERS);

    assertServes(2, "active active none");
  }

  @Test
  void usesARetiredDatabaseAgain() throws Exception {
    fillByRelease(3);
    release.run("reshard run --from", yml(3), "--to", yml(2)).expect(0);
    assertThat(states()).isEqualTo("active active retired");

    Run.of("reshard run --from", yml(2), "--to", yml(3)).expect(0);

    assertServes(3, "active active active");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      2 | 3 | RECORD                     | 2 | copying active none      | run
      2 | 3 | RECORD                     | 2 | copying active none      | abort
      2 | 3 | INSERT INTO .?(?i)orders   | 2 | copying copying copying  | run
      2 | 3 | INSERT INTO .?(?i)orders   | 2 | copying copying copying  | abort
      2 | 3 | RECORD                     | 4 | copying copying copying  | run
      2 | 3 | RECORD                     | 4 | copying copying copying  | abort
      2 | 3 | RECORD                     | 6 | switched copying active  | run
      3 | 2 | RECORD                     | 6 | switched copying retired | run
      """)
  void endsAMoveThatDied(
      int from, int to, String statement, int count, String states, String command)
      throws Exception {
    fillByRelease(from);
    killReleasedMove(from, to, nCopies(count, statement.replace("RECORD", RECORD_WRITE)));
    assertThat(states()).isEqualTo(states);

    end(from, to, command);
  }

  /** The journal and the staged rows are then all that tells what is left to do. */
  @ParameterizedTest
  @CsvSource({"1", "3", "5"})
  void finishesAMoveThatDiedWhileItDeleted(int table) throws Exception {
    fillByRelease(2);
    List<String> statements =
        new ArrayList<>(nCopies(4, RECORD_WRITE)); // three marks, and the switch
    statements.addAll(nCopies(table, "DELETE FROM db_router_move"));
    killReleasedMove(2, 3, statements);
    assertThat(states()).isEqualTo("switched copying copying");
    Run.of("reshard abort --from", yml(2), "--to", yml(3)).expect(1);

    end(2, 3, "run");
  }

  @ParameterizedTest
  @CsvSource({"run", "abort"})
  void endsAMoveOfDatabasesThatHadNoRecord(String command) throws Exception {
    fillByRelease(2);
    databases.subList(0, 2).forEach(each -> each.execute("DROP TABLE db_router_layout"));
    killReleasedMove(2, 3, nCopies(4, RECORD_WRITE));
    assertThat(states()).isEqualTo("copying copying copying");

    end(2, 3, command.equals("run") ? "run --writers-stopped" : command);
  }

  private void end(int from, int to, String command) throws Exception {
    for (int dbCount : List.of(from, to)) {
      assertThatThrownBy(() -> serve(today, dbCount, 1, 1))
          .isInstanceOf(RoutingException.class)
          .hasMessageContaining("are being moved");
    }
    Run.of("reshard status --from", yml(from), "--to", yml(to)).expect(1);

    Run.of("reshard " + command + " --from", yml(from), "--to", yml(to)).expect(0);

    int dbCount = command.equals("abort") ? from : to;
    assertServes(
        dbCount, "active active " + (dbCount == 3 ? "active" : from == 3 ? "retired" : "none"));
  }
}

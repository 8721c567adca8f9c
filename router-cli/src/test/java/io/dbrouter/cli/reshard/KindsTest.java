package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.SERVER;
import static io.dbrouter.cli.reshard.Cluster.move;
import static io.dbrouter.cli.reshard.Cluster.reshard;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.cli.Run;
import io.dbrouter.cli.reshard.Cluster.Yml;
import java.io.IOException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes of a table's group or kind, and the checks of periods and of {@code also}. */
class KindsTest extends ClusterTest {
  private static final String KEYED = "item: {column: user_id}";
  private static final String MONTHLY =
      "item: {column: user_id, period: {column: made, unit: month}}";
  private static final String COLUMNS = " (id BIGINT PRIMARY KEY, user_id BIGINT, made DATE)";
  private final LocalDate today = LocalDate.now(ZoneId.systemDefault());

  @BeforeEach
  void useItems() {
    use("CREATE TABLE item" + COLUMNS, KEYED);
  }

  private void fill(Yml yml) throws IOException {
    try (RunningApplication application = new RunningApplication(yml)) {
      for (int user = 1; user <= 6; user++) {
        application.write(
            "INSERT INTO item (id, user_id, made) VALUES (%d, %d, DATE '%s')"
                .formatted(user + 20, user, today));
      }
    }
  }

  private static void assertAllAreFound(Yml yml) throws IOException {
    try (RunningApplication application = new RunningApplication(yml)) {
      for (int user = 1; user <= 6; user++) {
        assertThat(application.read("SELECT id FROM item WHERE user_id = " + user))
            .containsExactly(String.valueOf(user + 20));
      }
    }
  }

  private List<String> users(int database, String table) {
    return cluster.database(database).rows("SELECT user_id FROM " + table + " ORDER BY user_id");
  }

  @Test
  void aTableMovesIntoAGroupAndOutAgain() throws IOException {
    Yml from = cluster.listing(2, "", KEYED);
    Yml to =
        cluster.listing(
            2, "few: {db-count: 1, tb-count: 2}", "item: {column: user_id, group: few}");
    fill(from);
    assertThatThrownBy(() -> assertAllAreFound(to)).hasMessageContaining("reshard run");

    reshard("run", from, to).expect(0);

    assertThat(users(1, "item_000")).containsExactly("2", "4", "6");
    assertThat(users(1, "item_001")).containsExactly("1", "3", "5");
    assertThat(users(2, "item_000")).isEmpty();
    assertAllAreFound(to);
    reshard("run", cluster.listing(2, "", "other: {split: false}"), from)
        .expect(1, "List it there as it is recorded");

    reshard("run", to, from).expect(0);

    assertThat(users(2, "item_000")).containsExactly("1", "3", "5");
    assertAllAreFound(from);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        KEYED + "|" + MONTHLY,
        KEYED + "|item: {broadcast: true}",
        MONTHLY + "|" + KEYED,
        MONTHLY + "|item: {column: user_id, period: {column: made, unit: year}}",
        MONTHLY + "|item: {period: {column: made, unit: month}}",
        "item: {broadcast: true}|" + KEYED
      })
  void aKindThatRowsCannotFollowChangesOnlyWhileThereAreNone(String before, String after)
      throws IOException {
    Yml from = cluster.listing(2, "", before);
    Yml to = cluster.listing(2, "", after);
    fill(from);
    List<String> tables = cluster.tables(1);
    assertThatThrownBy(() -> fill(to)).hasMessageContaining("reshard run");

    reshard("run", from, to).expect(1, "holds rows, and a move cannot take them", "Keep the kind");

    assertThat(cluster.tables(1)).hasSameElementsAs(tables);
    assertAllAreFound(from);
    try (RunningApplication application = new RunningApplication(from)) {
      application.write("DELETE FROM item");
    }

    reshard("run", from, to).expect(0);

    fill(to);
    assertAllAreFound(to);
    Run.of("check --config", to).expect(0);
  }

  @Test
  void aPlainTableWithRowsDoesNotBecomeOneByPeriod() throws IOException {
    Yml from = cluster.listing(1, "", "other: {split: false}");
    Yml to = cluster.listing(1, "", "other: {split: false}, " + MONTHLY);
    cluster.database(1).execute("CREATE TABLE other (id INT)");
    fill(from);

    move(from, to).expect(1, "The plain table db01.item", "Rename the table");
  }

  @Test
  void withoutAScriptAPeriodIsMadeLikeAnExistingOne() throws IOException {
    UnaryOperator<String> edit =
        text -> text.replace(KEYED, MONTHLY).replace("schema: classpath:schema.sql", "");
    Yml from = cluster.yml(1, 1, "modulo", edit);
    Yml to = cluster.yml(2, 1, "modulo", edit);
    cluster
        .database(1)
        .execute(
            "CREATE TABLE item_202001" + COLUMNS,
            "INSERT INTO item_202001 VALUES (1, 1, DATE '2020-01-31'), (2, 2, DATE '2020-01-01')");

    move(from, to).expect(0);

    assertThat(users(1, "item_202001")).containsExactly("2");
    assertThat(users(2, "item_202001")).containsExactly("1");
  }

  @Test
  void aPeriodThatAppearsAfterThePlanMovesToo() throws IOException {
    Yml from = cluster.listing(1, "", MONTHLY);
    Yml to = cluster.yml(2, 1, "modulo", text -> TappedDriver.tap(text).replace(KEYED, MONTHLY));
    fill(from);
    TappedDriver.once(
        "before UPDATE db_router_layout.*",
        () ->
            cluster
                .database(1)
                .execute(
                    "CREATE TABLE item_202001" + COLUMNS,
                    "INSERT INTO item_202001 VALUES (1, 1, DATE '2020-01-31')"));

    reshard("run", from, to).expect(0);

    assertThat(users(1, "item_202001")).isEmpty();
    assertThat(users(2, "item_202001")).containsExactly("1");
  }

  @Test
  void idsThatMeetInAPeriodAreRenumbered() {
    Yml from = cluster.listing(2, "", MONTHLY);
    Yml to = cluster.listing(1, "", MONTHLY);
    cluster
        .database(1)
        .execute(
            "CREATE TABLE item_202001" + COLUMNS,
            "INSERT INTO item_202001 VALUES (1, 2, DATE '2020-01-31')");
    cluster
        .database(2)
        .execute(
            "CREATE TABLE item_202001" + COLUMNS,
            "INSERT INTO item_202001 VALUES (1, 1, DATE '2020-01-31')");
    move(from, to).expect(1, "give --renumber item.");

    reshard("run --writers-stopped --renumber item", from, to).expect(0);

    assertThat(cluster.database(1).rows("SELECT id, user_id FROM item_202001"))
        .containsExactlyInAnyOrder("1 2", "2 1");
  }

  @Test
  void checkFindsARowInAnotherPeriodOrDatabase() {
    Yml yml = cluster.listing(2, "", MONTHLY);
    cluster
        .database(1)
        .execute(
            "CREATE TABLE item_202001" + COLUMNS,
            "INSERT INTO item_202001 VALUES (1, 2, DATE '2020-01-01'), (2, 2, DATE '2020-01-31')");
    Run.of("check --config", yml).expect(0);

    cluster.insert(
        "1.item_202001",
        "VALUES (3, 2, DATE '2020-02-01'), (4, 2, DATE '2019-12-31'), (5, 2, NULL), (6, 1, DATE '2020-01-02')");

    Run.of("check --config", yml)
        .expect(1, "has 3 rows whose made is not in its period", "belongs in db02.item_202001");
    move(yml, yml).expect(0);
    assertThat(users(2, "item_202001")).containsExactly("1");
  }

  @Test
  void checkReadsInstantsInTheConfiguredZone() {
    Yml yml =
        cluster.listing(1, "", "item: {period: {column: made, unit: month, zone: Asia/Shanghai}}");
    cluster
        .database(1)
        .execute(
            "CREATE TABLE item_202002 (made TIMESTAMP"
                + SERVER.pick(" WITH TIME ZONE)", ")", " WITH TIME ZONE)"),
            "INSERT INTO item_202002 VALUES ('2020-01-31 16:00:00+00:00'), ('2020-02-29 15:59:59+00:00')");
    Run.of("check --config", yml).expect(0);

    cluster.insert("1.item_202002", "VALUES ('2020-02-29 16:00:00+00:00')");

    Run.of("check --config", yml).expect(1, "has 1 row whose made");
    Run.of("check --config", cluster.listing(1, "", "item: {period: {column: made, unit: month}}"))
        .expect(1, "zone is missing");
  }

  @Test
  void aSecondKeyMustLeadToTheRowBeforeAndAfterAMove() throws IOException {
    String also = "item: {column: user_id, also: [id]}";
    Yml two = cluster.listing(2, "", also);
    fill(two);
    Run.of("check --config", two).expect(0);

    reshard("run", two, cluster.listing(3, "", also))
        .expect(1, "a lookup by it would miss the row");
    assertThat(cluster.tables(3)).isEmpty();

    cluster.insert("1.item_000", "VALUES (21, 2, NULL)");
    Run.of("check --config", two).expect(1, "whose id '21' does not lead to db01.item_000");
  }
}

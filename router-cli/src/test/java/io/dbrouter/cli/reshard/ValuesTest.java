package io.dbrouter.cli.reshard;

import static io.dbrouter.cli.reshard.Cluster.move;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dbrouter.cli.Run;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.testing.Server;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ValuesTest extends ClusterTest {
  /**
   * A type, then two values. The timestamps fall into the gap and the overlap of New York's clock
   * changes.
   */
  private static final String EVERYWHERE =
      """
      DECIMAL(38, 10) | 1234567890123456789012345678.0123456789 | -0.0000000001
      BIGINT | 9223372036854775807 | -9007199254740993
      DOUBLE PRECISION | 0.1234567890123456e-300 | 1.7976931348623157e308
      VARCHAR(30) | 'a''b "😀" 张; -- ? ' | ''
      CHAR(5) | 'ab' | ' '
      BOOLEAN | TRUE | FALSE
      DATE | '1582-10-10' | '9999-12-31'
      TIME(6) | '23:59:59.999999' | '00:00:00'
      """;

  private static final String H2 =
      """
      TIMESTAMP(9) | '2024-03-10 02:30:00.123456789' | '1000-01-01 00:00:00'
      TIMESTAMP WITH TIME ZONE | '2024-11-03 01:30:00-04:00' | '2024-11-03 01:30:00+05:45'
      REAL | 1.2345678 | 16777216
      VARBINARY(9) | X'00ff80275c' | X''
      BLOB | X'00ff' | X''
      CLOB | 'long' | ''
      JSON | JSON '{"b": [1.10, "😀"], "a": null}' | JSON '"text"'
      UUID | '123e4567-e89b-12d3-a456-426614174000' | '00000000-0000-0000-0000-000000000000'
      ENUM('b', 'a') | 'a' | 'b'
      INTERVAL DAY TO SECOND | INTERVAL '1 02:03:04.5' DAY TO SECOND | INTERVAL '-0 00:00:01' DAY TO SECOND
      """;

  private static final String MYSQL =
      """
      DATETIME(6) | '2024-03-10 02:30:00.123456' | '0000-00-00 00:00:00'
      TIMESTAMP(6) NULL | '2024-11-03 05:30:00.000001' | '2024-11-03 06:30:00'
      TIME | '838:59:59' | '-01:00:00'
      YEAR | 0 | 2155
      FLOAT | 1.2345678 | 16777216
      BIGINT UNSIGNED | 18446744073709551615 | 0
      TINYINT(1) | 7 | -1
      INT(5) ZEROFILL | 7 | 0
      BIT(9) | b'100000001' | b'0'
      VARBINARY(9) | X'00ff80275c' | X''
      LONGBLOB | X'00ff' | X''
      VARCHAR(9) CHARACTER SET latin1 | 'é\\\\' | '\\0'
      JSON | '{"b": [1.5, "😀", 18446744073709551615], "a": null}' | 'null'
      ENUM('2', '1') | '1' | '2'
      SET('a', 'b') | 'a,b' | ''
      POINT | POINT(1.5, 2) | POINT(0, 0)
      """;

  private static final String POSTGRESQL =
      """
      TIMESTAMP | '2024-03-10 02:30:00.123456' | 'infinity'
      TIMESTAMPTZ | '2024-11-03 01:30:00-04' | '2024-11-03 01:30:00-05'
      REAL | 1.2345678 | 'NaN'
      NUMERIC | 1.100 | 'NaN'
      BYTEA | '\\x00ff80275c' | ''
      JSON | '{"b":  [1.10, "😀"], "a": null}' | 'null'
      JSONB | '{"b": [1.10]}' | '"text"'
      UUID | '123e4567-e89b-12d3-a456-426614174000' | '00000000-0000-0000-0000-000000000000'
      TEXT[] | '{"a,b",NULL}' | '{}'
      INTERVAL | '1 mon -2 days 00:00:00.5' | '0'
      MONEY | '12.34' | '-0.01'
      BIT(3) | B'101' | B'000'
      """;

  /**
   * To a new table, then through a staging table. The database itself compares each value with the
   * one that was stored.
   */
  @Test
  void valuesSurviveInAnyTimeZone() throws Exception {
    List<String[]> columns =
        (EVERYWHERE + Cluster.SERVER.pick(H2, MYSQL, POSTGRESQL))
            .lines()
            .map(line -> line.split(" \\| "))
            .toList();
    String odd = Cluster.SERVER.pick("\"se lect\"\"\"", "`se lect```", "\"se lect\"\"\"");
    List<String> names =
        IntStream.range(0, columns.size()).mapToObj(i -> i == 0 ? odd : "c" + i).toList();
    String definitions =
        IntStream.range(0, columns.size())
            .mapToObj(i -> names.get(i) + " " + columns.get(i)[0])
            .collect(joining(", "));
    String identity =
        Cluster.SERVER.pick(
            "GENERATED ALWAYS AS IDENTITY", "AUTO_INCREMENT", "GENERATED ALWAYS AS IDENTITY");
    useItems(
        "id BIGINT "
            + identity
            + " PRIMARY KEY, user_id BIGINT, "
            + definitions
            + ", twice BIGINT GENERATED ALWAYS AS (user_id * 2)"
            + Cluster.SERVER.pick("", "", " STORED"));
    Yml one = cluster.create(1, 1, "modulo");
    Yml two = cluster.yml(2, 1, "modulo");
    for (int number : List.of(1, 2)) {
      cluster
          .database(number)
          .execute(Cluster.SERVER.pick("SELECT 1", "SET sql_mode = ''", "SELECT 1"));
    }
    for (int row = 1; row <= 3; row++) {
      int value = row;
      cluster.insert(
          "1.item_000",
          "(user_id, "
              + String.join(", ", names)
              + ") VALUES (1, "
              + columns.stream()
                  .map(column -> value == 3 ? "NULL" : column[value])
                  .collect(joining(", "))
              + ")");
    }
    String exactly =
        "id, twice, "
            + IntStream.range(0, columns.size())
                .mapToObj(i -> exactText(names.get(i), columns.get(i)[0]))
                .collect(joining(", "));
    List<String> stored =
        cluster.database(1).rows("SELECT " + exactly + " FROM item_000 ORDER BY id");

    TimeZone usual = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try {
      move(one, two).expect(0);
      assertThat(cluster.database(2).rows("SELECT " + exactly + " FROM item_000 ORDER BY id"))
          .hasSize(3)
          .isEqualTo(stored);
      move(two, one).expect(0);
      assertThat(cluster.database(1).rows("SELECT " + exactly + " FROM item_000 ORDER BY id"))
          .isEqualTo(stored);
    } finally {
      TimeZone.setDefault(usual);
    }
    cluster.insert("2.item_000", "(user_id) VALUES (1)");
    assertThat(cluster.database(2).rows("SELECT id FROM item_000")).containsExactly("4");
  }

  /** Narrow rows come first, so the first ones do not tell how many fit the heap. */
  @Test
  void wideRowsFitTheHeap() throws Exception {
    assumeTrue(Cluster.SERVER.kind() != Server.Kind.H2); // which runs in the tool's own heap
    useItems(
        "id INT PRIMARY KEY, user_id BIGINT, body " + Cluster.SERVER.pick("", "LONGTEXT", "TEXT"));
    Yml one = cluster.create(1, 1, "modulo");
    Yml two = cluster.yml(2, 1, "modulo");
    for (int id = 0; id < 600; id += 100) {
      int length = id < 300 ? 1 : 300_000;
      cluster.insert(
          "1.item_000",
          IntStream.range(id, id + 100)
              .mapToObj(each -> "(" + each + ", 1, REPEAT('x', " + length + "))")
              .collect(joining(", ", "VALUES ", "")));
    }

    Process tool =
        Run.process("reshard run --writers-stopped --from", one, "--to", two)
            .redirectErrorStream(true)
            .start();

    assertThat(new String(tool.getInputStream().readAllBytes(), UTF_8))
        .contains("The move is done");
    assertThat(cluster.database(2).rows("SELECT COUNT(*), SUM(LENGTH(body)) FROM item_000"))
        .containsExactly("600 90000300");
  }

  private static String exactText(String column, String type) {
    return Cluster.SERVER
        .pick(
            type.matches("VARBINARY.*|BLOB")
                ? "RAWTOHEX(CAST(%s AS VARBINARY))"
                : "CAST(%s AS VARCHAR)",
            type.equals("FLOAT") ? "%s + 0e0" : "HEX(CAST(%s AS BINARY))",
            "%s::text")
        .formatted(column);
  }
}

package io.dbrouter.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A use reads "role table value": ?0 is the first parameter, and @1 the second place in a row. */
class KeyFinderTest {
  static Stream<Arguments> inserts() {
    return Fixture.cases(
        """
        all: INSERT INTO invoice (id, USER_ID) VALUES (?, ?), (f(?, ?), ?) ==> INSERTED invoice ?1, INSERTED invoice ?4
        all: INSERT INTO account (user_id) VALUES (-7), ('it''s'), (NULL), (? + 1) ==> INSERTED account -7, INSERTED account 'it's', INSERTED account null
        all: INSERT INTO invoice VALUES (?, 5) ==> INSERTED invoice ?0@0, INSERTED invoice 5@1
        all: INSERT INTO invoice (id) VALUES (?) ==> OMITTED invoice null
        all: INSERT INTO invoice (user_id) VALUES (DEFAULT) ==> OMITTED invoice null
        all: INSERT INTO invoice (user_id) VALUES (CAST((?) AS BIGINT)) ==> INSERTED invoice ?0
        all: INSERT INTO invoice (user_id) SELECT id FROM currency ==> none
        all: INSERT INTO currency (user_id) VALUES (?) ==> none
        mysql: REPLACE invoice (`user_id`) VALUE ("a") ==> INSERTED invoice 'a'
        mysql: INSERT INTO invoice (user_id) VALUES ROW(?), ROW(?) ==> INSERTED invoice ?0, INSERTED invoice ?1
        mysql: INSERT INTO invoice SET id = ?, user_id = ? ==> INSERTED invoice ?1
        mysql: INSERT INTO invoice SET id = ? ==> OMITTED invoice null
        mysql: INSERT INTO invoice SET duplicate = 0, user_id = ? ==> INSERTED invoice ?0
        postgresql: INSERT INTO invoice DEFAULT VALUES ==> OMITTED invoice null
        postgresql: INSERT INTO invoice (user_id) OVERRIDING SYSTEM VALUE VALUES (?::bigint), (?::varchar(9)) ==> INSERTED invoice ?0, INSERTED invoice ?1
        h2: MERGE INTO invoice (id, user_id) KEY (id) VALUES (?, ?) ==> INSERTED invoice ?1
        """);
  }

  static Stream<Arguments> assignments() {
    return Fixture.cases(
        """
        all: UPDATE invoice SET total = ?, user_id = ? WHERE user_id = ? ==> ASSIGNED invoice ?1, SEARCHED invoice ?2
        all: UPDATE invoice SET total = CASE WHEN id = ? THEN 1 END, user_id = ? ==> ASSIGNED invoice ?1
        all: UPDATE invoice SET user_id = user_id + 1 ==> none
        mysql: UPDATE account a JOIN invoice i ON i.id = a.id SET a.user_id := ? ==> ASSIGNED account ?0
        mysql: INSERT INTO invoice (user_id) VALUES (?) ON DUPLICATE KEY UPDATE user_id = ? ==> INSERTED invoice ?0, ASSIGNED invoice ?1
        postgresql: INSERT INTO invoice (user_id) VALUES (?) ON CONFLICT (id) DO UPDATE SET user_id = ? ==> INSERTED invoice ?0, ASSIGNED invoice ?1
        postgresql,h2: UPDATE invoice SET (total, user_id) = (?, ?) ==> ASSIGNED invoice ?1
        postgresql: UPDATE account SET user_id = ? FROM invoice ==> ASSIGNED account ?0
        postgresql: UPDATE currency SET user_id = ? FROM invoice ==> none
        postgresql,h2: MERGE INTO invoice t USING currency s ON t.user_id = ? WHEN MATCHED THEN UPDATE SET user_id = ? WHEN NOT MATCHED THEN INSERT (user_id) VALUES (?) ==> INSERTED invoice ?2, SEARCHED invoice ?0, ASSIGNED invoice ?1
        h2: UPDATE invoice SET id = NEXT VALUE FOR ids, user_id = ? ==> ASSIGNED invoice ?0
        """);
  }

  static Stream<Arguments> searches() {
    return Fixture.cases(
        """
        all: SELECT ? FROM invoice WHERE ? = user_id ORDER BY id LIMIT ? ==> SEARCHED invoice ?1
        all: DELETE FROM invoice WHERE deleted = 0 AND ((user_id IN (?, 7))) ==> SEARCHED invoice ?0, SEARCHED invoice 7
        all: SELECT 1 FROM invoice WHERE user_id = ? OR user_id = ? FOR UPDATE ==> SEARCHED invoice ?0, SEARCHED invoice ?1
        all: SELECT 1 FROM invoice WHERE (id, user_id) IN ((?, ?), (?, ?)) ==> SEARCHED invoice ?1, SEARCHED invoice ?3
        all: SELECT 1 FROM account a JOIN invoice i ON i.user_id = ? LEFT JOIN currency c ON c.user_id = ? WHERE a.user_id = ? ==> SEARCHED invoice ?0, SEARCHED account ?2
        all: SELECT 1 FROM invoice WHERE id BETWEEN ? AND ? AND user_id = ? ==> SEARCHED invoice ?2
        all: SELECT 1 FROM invoice WHERE duplicate = 0 AND user_id = ? ==> SEARCHED invoice ?0
        all: SELECT 1 FROM invoice WHERE note LIKE LEFT(?, 2) AND user_id = ? ==> SEARCHED invoice ?1
        all: SELECT count(0) FROM (SELECT * FROM invoice WHERE user_id = ?) t WHERE user_id = ? ==> SEARCHED invoice ?0
        mysql: SELECT 1 FROM invoice WHERE id = ? && user_id <=> ? ==> SEARCHED invoice ?1
        all: SELECT 1 FROM invoice WHERE user_id <> ? AND user_id != ? AND user_id >= ? AND ? <= user_id ==> none
        all: SELECT 1 FROM invoice WHERE user_id NOT IN (?) AND NOT (user_id = ?) AND NOT user_id = ? ==> none
        all: SELECT 1 FROM invoice WHERE user_id = ? + 1 AND 1 + user_id = ? AND user_id IN (SELECT 1) ==> none
        all: SELECT user_id = ? FROM invoice WHERE CASE WHEN id = 1 AND user_id = ? AND id = 2 THEN 1 END = 1 ==> none
        """);
  }

  @ParameterizedTest
  @MethodSource({"inserts", "assignments", "searches"})
  void reportsEachKeyThatIsNotComputed(Dialect dialect, String sql, String expected) {
    List<String> uses =
        Fixture.analyze(sql, dialect).keys().stream().map(KeyFinderTest::describe).toList();

    assertThat(uses.isEmpty() ? "none" : String.join(", ", uses)).isEqualTo(expected);
  }

  private static String describe(KeyUse use) {
    String literal =
        use.literal() instanceof String text ? "'" + text + "'" : String.valueOf(use.literal());
    return use.role()
        + " "
        + use.table().name()
        + " "
        + (use.parameter() < 0 ? literal : "?" + use.parameter())
        + (use.position() < 0 ? "" : "@" + use.position());
  }
}

package io.dbrouter.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.dialect.Dialect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitsTest {
  @Test
  void takesSixteenMillionCharactersAndNoMore() {
    String query = "SELECT * FROM invoice";
    String longest = query + " ".repeat(16_000_000 - query.length());

    assertThat(Fixture.analyze(longest, Dialect.H2).template().takesSuffix()).isTrue();
    assertThatThrownBy(() -> Fixture.analyze(longest + " ", Dialect.H2))
        .isInstanceOf(RoutingException.class)
        .hasMessageContaining("16000001 characters, and the limit is 16000000");
  }

  @ParameterizedTest
  @CsvSource({
    "'', SELECT * FROM (, ) t",
    "'', WITH a AS (, ) SELECT * FROM a",
    "SELECT * FROM, (, )",
    "SELECT 1 FROM account WHERE, (, )",
    "SELECT 1 FROM account WHERE user_id =, CAST(, AS INT)"
  })
  void takesTwoHundredLevelsOfBracketsAndNoMore(String start, String open, String close) {
    IntFunction<String> nested =
        depth ->
            start + " " + open.repeat(depth) + "SELECT * FROM invoice_003 " + close.repeat(depth);

    assertThat(Fixture.route(Fixture.logical(nested.apply(200)), Dialect.H2))
        .isEqualTo(nested.apply(200));
    assertThatThrownBy(() -> Fixture.analyze(nested.apply(201), Dialect.H2))
        .isInstanceOf(RoutingException.class)
        .hasMessageContaining("deeper than the limit of 200");
  }

  @Test
  void neverRecursesFromOneBracketIntoTheNext() {
    String sql = "SELECT " + "(SELECT 1 FROM VALUES), ".repeat(50_000) + "1";

    assertThatThrownBy(() -> Fixture.analyze(sql, Dialect.H2)).isInstanceOf(RoutingException.class);
  }

  @Test
  void theDensestStatementsFitASmallHeapOrAreRefused() throws Exception {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                SmallHeap.class.getName())
            .start();

    assertThat(new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8).lines())
        .as(() -> String.join("\n", jvm.errorReader().lines().toList()))
        .containsExactly(
            "planned",
            "planned",
            "planned",
            "planned",
            "too many terms",
            "too many terms",
            "too many terms");
  }
}

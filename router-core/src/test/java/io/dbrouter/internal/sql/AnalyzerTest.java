package io.dbrouter.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AnalyzerTest {
  private static final String QUERY = "SELECT * FROM invoice";

  private final Analyzer analyzer = new Analyzer(Fixture.TABLES);

  @Test
  void analyzesAStatementOnce() {
    Analysis first = analyzer.analyze(QUERY, Dialect.H2);

    assertThat(analyzer.analyze(QUERY, Dialect.H2)).isSameAs(first);
  }

  @Test
  void forgetsByBytesAndNotByCount() {
    Analysis first = analyzer.analyze(QUERY, Dialect.H2);

    for (int i = 0; i < 40; i++) {
      analyzer.analyze("SELECT " + i + " ".repeat(500_000), Dialect.H2);
    }

    assertThat(analyzer.analyze(QUERY, Dialect.H2)).isNotSameAs(first);
  }

  @Test
  void assumesThatUnclearSqlWrites() {
    assertThat(analyzer.mayWrite(QUERY, Dialect.H2)).isFalse();
    assertThat(analyzer.mayWrite("SELECT 'open", Dialect.H2)).isTrue();
  }
}

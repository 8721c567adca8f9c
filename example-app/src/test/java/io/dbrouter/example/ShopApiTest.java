package io.dbrouter.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.Shard;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShopApiTest {
  private static RunningApp app;

  @BeforeAll
  static void start() {
    app = new RunningApp("mem:shops");
  }

  @AfterAll
  static void stop() throws SQLException {
    app.close();
  }

  @Test
  void aNewCountryIsInEveryDatabase() throws Exception {
    assertThat(app.post("/countries", "{\"code\":\"KE\",\"name\":\"Kenya\"}").status())
        .isEqualTo(201);

    for (String database : List.of("db01", "db02")) {
      assertThat(app.value(database, "SELECT name FROM country WHERE code = 'KE'"))
          .isEqualTo("Kenya");
    }
    assertThat(app.get("/countries").json().findValuesAsString("code"))
        .containsExactly("CN", "DE", "KE");
  }

  @Test
  void shopsLieInTheirOwnGroupAndJoinTheirCountry() throws Exception {
    var shards = new HashSet<Shard>();
    for (long merchant = 100; merchant < 120; merchant++) {
      var reply =
          app.post(
              "/shops",
              "{\"merchantId\":" + merchant + ",\"name\":\"Tea\",\"countryCode\":\"DE\"}");

      assertThat(reply.body())
          .isEqualTo("{\"merchantId\":" + merchant + ",\"name\":\"Tea\",\"country\":\"Germany\"}");
      Shard shard = app.locateMerchant(merchant);
      shards.add(shard);
      assertThat(
              app.value(
                  shard.database(),
                  "SELECT name FROM shop"
                      + shard.tableSuffix()
                      + " WHERE merchant_id = "
                      + merchant))
          .isEqualTo("Tea");
    }
    assertThat(shards).hasSize(4);
  }

  @Test
  void visitsLieInTheTableOfTheirMonth() throws Exception {
    assertThat(app.get("/shops/1").json().get("country").stringValue()).isEqualTo("China");

    List<String> counts = new ArrayList<>();
    for (int monthsAgo = 0; monthsAgo < 3; monthsAgo++) {
      String suffix =
          DateTimeFormatter.ofPattern("_uuuuMM")
              .format(LocalDate.now(ZoneOffset.UTC).minusMonths(monthsAgo));
      counts.add(app.value("db01", "SELECT COUNT(*) FROM visit" + suffix));
    }
    assertThat(counts).containsExactly("2", "1", "1");
    assertThat(app.get("/shops/1/visits").json().get("count").intValue()).isEqualTo(2);
    assertThat(app.get("/shops/1/visits?days=90").json().get("count").intValue()).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      /countries | {"code":"CN","name":"China"}                      | 409 | code
      /countries | {"code":"cn","name":"China"}                      | 400 | code
      /shops     | {"merchantId":1,"name":"Tea","countryCode":"CN"}  | 409 | merchantId
      /shops     | {"merchantId":50,"name":"Tea","countryCode":"ZZ"} | 400 | countryCode
      /shops     | {"name":"Tea","countryCode":"CN"}                 | 400 | merchantId
      /shops/50              | | 404 | merchantId
      /shops/fifty           | | 400 | merchantId
      /shops/1/visits?days=0 | | 400 | days
      """)
  void refusesABadRequestWithItsReason(String path, String body, int status, String reason)
      throws Exception {
    var reply = body == null ? app.get(path) : app.post(path, body);

    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.json().get("detail").stringValue()).contains(reason);
  }
}

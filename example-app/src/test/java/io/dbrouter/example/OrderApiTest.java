package io.dbrouter.example;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.dbrouter.Shard;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class OrderApiTest {
  private static final String PEN = line("pen", "1", "1.10");
  private static RunningApp app;

  @BeforeAll
  static void start() {
    app = new RunningApp("mem:api");
  }

  @AfterAll
  static void stop() throws SQLException {
    app.close();
  }

  @Test
  void ordersAndTheirLinesLandOnTheUsersShardAndNowhereElse() throws Exception {
    var ids = new HashSet<String>();
    var shards = new HashSet<Shard>();
    for (int i = 0; i < 50; i++) {
      String user = "user" + i;
      var reply = app.place(order(user, PEN, PEN));
      assertThat(reply.status()).isEqualTo(201);
      ids.add(reply.json().get("id").stringValue());

      Shard shard = app.locate(user);
      shards.add(shard);
      String ofUser = "user_id = '" + user + "'";
      assertThat(app.rows("orders", ofUser))
          .containsExactly(shard.database() + ".orders" + shard.tableSuffix());
      assertThat(app.rows("order_line", ofUser))
          .isEqualTo(nCopies(2, shard.database() + ".order_line" + shard.tableSuffix()));
    }
    assertThat(ids).hasSize(50);
    assertThat(shards).hasSize(8);
  }

  @Test
  void listsAUsersOrdersAsPlacedNewestFirst() throws Exception {
    String first = app.place(order("zoë", line("ink", "3", "0.1"), PEN)).body();
    String second = app.place(order("zoë", PEN)).body();

    assertThat(first).contains("\"total\":1.40,");
    assertThat(app.get("/orders?userId=zo%C3%AB").body())
        .isEqualTo("[" + second + "," + first + "]");
    assertThat(app.get("/orders?userId=nobody").body()).isEqualTo("[]");
  }

  @Test
  void theMapperWithNoAnnotationReadsOnlyTheUsersShard() throws Exception {
    app.place(order("ivan", PEN, line("ink", "3", "2.10")));
    app.place(order("ivan", PEN));
    Shard shard = app.locate("ivan");
    String elsewhere = shard.database().equals("db01") ? "db02" : "db01";
    app.execute(
        elsewhere,
        """
        INSERT INTO orders_000 VALUES ('stray', 'ivan', 1, NOW());
        INSERT INTO order_line_000 VALUES ('stray', 1, 'ivan', 'pen', 1, 1)""");

    assertThat(app.get("/orders/products?userId=ivan").body())
        .isEqualTo(
            """
            [{"product":"ink","quantity":3,"total":6.30},\
            {"product":"pen","quantity":2,"total":2.20}]""");
    assertThat(app.get("/orders/products?userId=nobody").body()).isEqualTo("[]");
    assertThat(app.get("/orders/products?userId=").status()).isEqualTo(400);
  }

  @Test
  void theLargestOrderFitsToTheCent() throws Exception {
    String user = "u".repeat(64);
    String line = line("p".repeat(100), "9999", "999999.99");

    assertThat(app.place(order(user, String.join(",", nCopies(100, line)))).status())
        .isEqualTo(201);
    assertThat(app.get("/orders?userId=" + user).body()).contains("\"total\":999899990001.00,");
  }

  @Test
  void tableSizesAreThoseOfThePhysicalTables() throws Exception {
    var rows = new ArrayList<>(app.rows("orders", "TRUE"));
    rows.addAll(app.rows("order_line", "TRUE"));

    var reported = new ArrayList<String>();
    JsonNode sizes = app.get("/tables").json();
    for (JsonNode size : sizes) {
      String table = size.get("database").stringValue() + "." + size.get("table").stringValue();
      reported.addAll(nCopies(size.get("rows").intValue(), table));
    }
    assertThat(sizes.size()).isEqualTo(16);
    assertThat(reported).isNotEmpty().containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  void anOrderWhoseLastLineFailsLeavesNothing() throws Exception {
    Shard shard = app.locate("unlucky");
    app.execute(
        shard.database(),
        "ALTER TABLE order_line" + shard.tableSuffix() + " ADD CHECK (product <> 'recalled')");

    assertThat(app.place(order("unlucky", PEN, line("recalled", "1", "1"))).status())
        .isEqualTo(500);
    assertThat(app.rows("orders", "user_id = 'unlucky'")).isEmpty();
    assertThat(app.rows("order_line", "user_id = 'unlucky'")).isEmpty();
    assertThat(app.place(order("unlucky", PEN)).status()).isEqualTo(201);
  }

  static Stream<Arguments> badOrders() {
    return Stream.of(
        arguments("JSON", ""),
        arguments("JSON", "{\"userId\":"),
        arguments("JSON", "null"),
        arguments("JSON", "[]"),
        arguments("JSON", order("u", PEN) + "}"),
        arguments("1 MB", " ".repeat(1_100_000) + order("u", PEN)),
        arguments("userId", "{\"lines\":[" + PEN + "]}"),
        arguments("userId", order(" ", PEN)),
        arguments("userId", order("u".repeat(65), PEN)),
        arguments("userId", order("a\\u0000", PEN)),
        arguments("lines", "{\"userId\":\"u\"}"),
        arguments("lines", order("u")),
        arguments("lines", order("u", String.join(",", nCopies(101, PEN)))),
        arguments("lines[1]", order("u", PEN, "null")),
        arguments("lines[0].quantity", order("u", "{}")),
        arguments("lines[0].product", order("u", line("", "1", "1"))),
        arguments("lines[0].product", order("u", line("p".repeat(101), "1", "1"))),
        arguments("lines[0].quantity", order("u", line("p", "0", "1"))),
        arguments("lines[0].quantity", order("u", line("p", "-1", "1"))),
        arguments("lines[0].quantity", order("u", line("p", "1.5", "1"))),
        arguments("lines[0].quantity", order("u", line("p", "10001", "1"))),
        arguments("lines[0].quantity", order("u", line("p", "99999999999", "1"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "null"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "\"free\""))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "0"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "-1"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "1.001"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "1000000.01"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "1e2147483647"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "1e-2147483647"))),
        arguments("lines[0].unitPrice", order("u", line("p", "1", "1e99999999999"))));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("badOrders")
  void refusesABadOrderWithItsReason(String reason, String body) throws Exception {
    int ordersBefore = app.rows("orders", "TRUE").size();

    var reply = app.place(body);

    assertThat(reply.status()).isEqualTo(400);
    assertThat(reply.json().get("detail").stringValue()).contains(reason);
    assertThat(app.rows("orders", "TRUE")).hasSize(ordersBefore);
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /orders, application/json, 400, userId",
    "GET, /orders?userId=%20, application/json, 400, userId",
    "GET, /orders?userId%5B0%5D=a, application/json, 400, userId",
    "GET, /orders?userId=%ff, application/json, 400, UTF-8",
    "GET, /nowhere, application/json, 404, /nowhere",
    "GET, /error, application/json, 404, /error",
    "DELETE, /orders, application/json, 405, DELETE",
    "POST, /orders, text/plain, 415, text/plain",
    "POST, /orders, */*, 415, Content-Type",
    "POST, /orders, multipart/form-data, 415, multipart",
  })
  void refusesABadRequestWithItsReason(
      String method, String path, String contentType, int status, String reason) throws Exception {
    var reply = app.send(method, path, contentType, "");

    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.json().get("detail").stringValue()).contains(reason);
  }

  private static String order(String userId, String... lines) {
    return "{\"userId\":\"%s\",\"lines\":[%s]}".formatted(userId, String.join(",", lines));
  }

  private static String line(String product, String quantity, String unitPrice) {
    return "{\"product\":\"%s\",\"quantity\":%s,\"unitPrice\":%s}"
        .formatted(product, quantity, unitPrice);
  }
}

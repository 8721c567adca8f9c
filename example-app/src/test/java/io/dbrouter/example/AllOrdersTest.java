package io.dbrouter.example;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.Shard;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AllOrdersTest {
  @Test
  void importsPagesAndAddsUpAcrossShards() throws Exception {
    try (RunningApp app = new RunningApp("mem:all")) {
      String orders =
          IntStream.rangeClosed(1, 10)
              .mapToObj(
                  """
          {"userId":"bulk%d","lines":[{"product":"ink","quantity":1,"unitPrice":1.00}]}"""
                      ::formatted)
              .collect(joining(",", "{\"orders\":[", "]}"));

      assertThat(app.send("POST", "/orders/import", "application/json", orders).status())
          .isEqualTo(201);

      for (int i = 1; i <= 10; i++) {
        Shard shard = app.locate("bulk" + i);
        assertThat(app.rows("order_line", "user_id = 'bulk" + i + "'"))
            .containsExactly(shard.database() + ".order_line" + shard.tableSuffix());
      }
      assertThat(app.get("/revenue").body())
          .startsWith("{\"orders\":34,\"total\":305.20,\"average\":8.976470588235");
      assertThat(app.get("/orders/all?offset=10&limit=2").json().findValuesAsString("userId"))
          .containsExactly("customer24", "customer23");
      assertThat(app.get("/orders/all?offset=10001").status()).isEqualTo(400);
    }
  }
}

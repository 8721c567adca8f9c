package io.dbrouter.example;

import io.dbrouter.Shard;
import io.dbrouter.ShardRouter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The application on a random loopback port, seen from outside: over HTTP and plain JDBC. */
final class RunningApp implements AutoCloseable {
  private final HttpClient http = HttpClient.newHttpClient();
  private final String storage;
  private final ConfigurableApplicationContext context;

  RunningApp(String storage) {
    this.storage = storage;
    this.context =
        SpringApplication.run(
            ExampleApplication.class, "--server.port=0", "--example.storage=" + storage);
  }

  record Reply(int status, String body) {
    JsonNode json() {
      return JsonMapper.shared().readTree(body);
    }
  }

  Reply get(String path) throws Exception {
    return send("GET", path, "application/json", "");
  }

  Reply place(String order) throws Exception {
    return post("/orders", order);
  }

  Reply send(String method, String path, String contentType, String body) throws Exception {
    String port = context.getEnvironment().getRequiredProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .header("Content-Type", contentType)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    return new Reply(response.statusCode(), response.body());
  }

  Reply post(String path, String body) throws Exception {
    return send("POST", path, "application/json", body);
  }

  Shard locateMerchant(long merchantId) {
    return context.getBean(ShardRouter.class).group("merchants").locate(merchantId);
  }

  Shard locate(String userId) {
    return context.getBean(ShardRouter.class).locate(userId);
  }

  /** Names the physical table, such as {@code db01.orders_002}, of each row that matches. */
  List<String> rows(String table, String condition) throws SQLException {
    List<String> places = new ArrayList<>();
    for (String database : List.of("db01", "db02")) {
      try (Connection connection = connect(database);
          Statement statement = connection.createStatement()) {
        for (int i = 0; i < 4; i++) {
          String physical = table + "_00" + i;
          try (ResultSet rows =
              statement.executeQuery("SELECT 1 FROM " + physical + " WHERE " + condition)) {
            while (rows.next()) {
              places.add(database + "." + physical);
            }
          }
        }
      }
    }
    return places;
  }

  /** The first value that a query gives in one physical database. */
  String value(String database, String query) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      return rows.next() ? rows.getString(1) : "";
    }
  }

  void execute(String database, String sql) throws SQLException {
    try (Connection connection = connect(database);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection("jdbc:h2:" + storage + "/" + database, "sa", "");
  }

  @Override
  public void close() throws SQLException {
    context.close();
    // DB_CLOSE_DELAY would keep the databases open until the JVM ends.
    execute("db01", "SHUTDOWN");
    execute("db02", "SHUTDOWN");
  }
}

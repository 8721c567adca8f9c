package io.dbrouter.behaviour;

import io.dbrouter.testing.Server;
import io.dbrouter.testing.TestDatabase;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** An account on MySQL or PostgreSQL that may read a market's tables, and create none. */
final class ReadingAccount implements AutoCloseable {
  private final String name = "db_router_" + UUID.randomUUID().toString().substring(24);
  private final String password = UUID.randomUUID().toString();
  private final boolean mysql = Market.server.kind() == Server.Kind.MYSQL;
  private final Market market;

  ReadingAccount(Market market) {
    this.market = market;
    market.db00.execute(
        "CREATE USER %s %s '%s'".formatted(name, mysql ? "IDENTIFIED BY" : "PASSWORD", password));
    for (TestDatabase database : List.of(market.db00, market.db01, market.db02)) {
      if (mysql) {
        database.execute("GRANT SELECT ON * TO " + name);
      } else {
        database.execute(
            "GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + name,
            "REVOKE TEMPORARY ON DATABASE %s FROM PUBLIC"
                .formatted(database.rows("SELECT current_database()").get(0)));
      }
    }
  }

  String[] properties() {
    return Stream.of("db00", "db01", "db02")
        .map(database -> "db-router.datasources." + database)
        .flatMap(
            prefix -> Stream.of(prefix + ".username=" + name, prefix + ".password=" + password))
        .toArray(String[]::new);
  }

  @Override
  public void close() {
    if (!mysql) {
      market.everywhere("DROP OWNED BY " + name);
    }
    market.db00.execute("DROP USER " + name);
  }
}

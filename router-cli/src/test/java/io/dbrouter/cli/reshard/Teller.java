package io.dbrouter.cli.reshard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dbrouter.cli.support.Pause;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.ibatis.session.SqlSession;

/**
 * An application in a JVM of its own, which moves money until its input ends. Each user has one
 * writer, who tells a {@link Ledger} through the output what it tries and what is acknowledged.
 */
public final class Teller {
  static final int USERS = 96;
  static final int THREADS = 2;
  static final String TABLES =
      "account: {column: user_id, split: false}, orders: {column: user_id}, line: {column: user_id}";

  /** A balance is always the sum of the user's orders, and each order has two lines. */
  static final String SCRIPT =
      """
      CREATE TABLE account (user_id BIGINT PRIMARY KEY, balance BIGINT NOT NULL, visits BIGINT NOT NULL, sweeps BIGINT NOT NULL);
      CREATE TABLE orders (id BIGINT PRIMARY KEY, user_id BIGINT NOT NULL, code BIGINT, amount INT NOT NULL,
        CONSTRAINT one_code UNIQUE (code), CONSTRAINT of_account FOREIGN KEY (user_id) REFERENCES account (user_id));
      CREATE TABLE line (order_id BIGINT, n INT, user_id BIGINT NOT NULL, PRIMARY KEY (order_id, n),
        CONSTRAINT of_order FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE);
      """;

  private static volatile boolean stopping;

  private final RunningApplication app;
  private final PrintStream out;
  private final Random random;
  private final List<Long> own;
  private final Map<Long, Long> leastVisits;
  private long nextId;

  private Teller(
      RunningApplication app,
      PrintStream out,
      long seed,
      int lane,
      int lanes,
      Map<Long, Long> leastVisits) {
    this.app = app;
    this.out = out;
    this.random = new Random(seed * 100 + lane);
    this.own = LongStream.range(0, USERS).filter(user -> user % lanes == lane).boxed().toList();
    this.nextId = (seed * 100 + lane) * 1_000_000;
    this.leastVisits = leastVisits;
  }

  /** The yml, a seed that no other teller has, this teller's number, and how many there are. */
  public static void main(String[] args) throws IOException, InterruptedException {
    PrintStream out = System.out;
    System.setOut(System.err);
    Map<Long, Long> leastVisits = new ConcurrentHashMap<>();
    try (RunningApplication app =
        new RunningApplication(new Cluster.Yml(Path.of(args[0]), 0, 0, ""))) {
      List<Thread> threads = new ArrayList<>();
      for (int i = 0; i < THREADS; i++) {
        Teller teller =
            new Teller(
                app,
                out,
                Long.parseLong(args[1]),
                Integer.parseInt(args[2]) * THREADS + i,
                Integer.parseInt(args[3]) * THREADS,
                leastVisits);
        threads.add(new Thread(teller::work));
      }
      threads.forEach(Thread::start);
      out.println("ready");
      // Each line is a user and the visits that some instance has acknowledged.
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .map(line -> line.split(" ", 2))
          .forEach(words -> leastVisits.put(Long.valueOf(words[0]), Long.valueOf(words[1])));
      stopping = true;
      for (Thread thread : threads) {
        thread.join();
      }
    }
  }

  private void work() {
    while (!stopping) {
      long user = own.get(random.nextInt(own.size()));
      int dice = random.nextInt(100);
      if (dice < 30) {
        attempt(
            "visit " + user,
            false,
            sql ->
                expect(
                    1,
                    sql.write("UPDATE account SET visits = visits + 1 WHERE user_id = " + user)));
      } else if (dice < 55) {
        order(user);
      } else if (dice < 75) {
        change(user, dice < 65);
      } else if (dice < 95) {
        look(random.nextInt(USERS));
      } else {
        survey(dice);
      }
      Pause.of(Duration.ofMillis(10));
    }
  }

  private void order(long user) {
    long id = ++nextId;
    int amount = 1 + random.nextInt(100);
    attempt(
        "order %d %d %d".formatted(user, id, amount),
        true,
        sql -> {
          expect(
              1,
              sql.write(
                  "UPDATE account SET balance = balance + %d WHERE user_id = %d"
                      .formatted(amount, user)));
          sql.write(
              "INSERT INTO orders (id, user_id, code, amount) VALUES (%1$d, %2$d, %1$d, %3$d)"
                  .formatted(id, user, amount));
          sql.write(
              "INSERT INTO line (order_id, n, user_id) VALUES (%1$d, 1, %2$d), (%1$d, 2, %2$d)"
                  .formatted(id, user));
        });
  }

  /** Cancels an order, or swaps the unique codes of two. */
  private void change(long user, boolean cancels) {
    List<String> orders = new ArrayList<>();
    attempt(
        "",
        false,
        sql ->
            orders.addAll(
                sql.read(
                    "SELECT CONCAT(id, ' ', code, ' ', amount) FROM orders WHERE user_id = "
                        + user
                        + " ORDER BY id")));
    if (orders.size() < 2) {
      return;
    }
    String[] one = orders.remove(random.nextInt(orders.size())).split(" ", -1);
    String[] other = orders.get(random.nextInt(orders.size())).split(" ", -1);
    String where = " WHERE user_id = " + user + " AND id = ";
    if (cancels) {
      attempt(
          "cancel " + user + " " + one[0],
          true,
          sql -> {
            expect(1, sql.read("SELECT amount FROM orders" + where + one[0]).size());
            expect(1, sql.write("DELETE FROM orders" + where + one[0]));
            expect(
                1,
                sql.write(
                    "UPDATE account SET balance = balance - "
                        + one[2]
                        + " WHERE user_id = "
                        + user));
          });
    } else {
      attempt(
          "swap " + user + " " + one[0] + " " + other[0],
          true,
          sql -> {
            expect(1, sql.write("UPDATE orders SET code = NULL" + where + one[0]));
            expect(1, sql.write("UPDATE orders SET code = " + one[1] + where + other[0]));
            expect(1, sql.write("UPDATE orders SET code = " + other[1] + where + one[0]));
          });
    }
  }

  private void look(long user) {
    long least = leastVisits.getOrDefault(user, 0L);
    attempt(
        "",
        false,
        sql -> {
          List<String> found =
              sql.read(
                  "SELECT CONCAT(visits, ' ', balance - (SELECT COALESCE(SUM(amount), 0) FROM orders WHERE user_id = %d)) FROM account WHERE user_id = %1$d"
                      .formatted(user));
          if (found.size() != 1
              || Long.parseLong(found.get(0).split(" ", -1)[0]) < least
              || !found.get(0).endsWith(" 0")) {
            out.println(
                "wrong user "
                    + user
                    + " has at least "
                    + least
                    + " visits and no money amiss, but shows "
                    + found);
          }
        });
  }

  /** Each way of meeting all rows must meet every account once. */
  private void survey(int dice) {
    if (dice == 99) {
      attempt(
          "sweep",
          false,
          unused -> expect(USERS, app.update("UPDATE account SET sweeps = sweeps + 1")));
    } else if (dice == 98) {
      attempt(
          "",
          true,
          unused -> {
            List<String> users = new ArrayList<>();
            app.shards()
                .forEachDatabase(
                    name ->
                        users.addAll(app.routed(sql -> sql.read("SELECT user_id FROM account"))));
            expectEachOnce(users);
          });
    } else {
      attempt("", false, unused -> expectEachOnce(app.read("SELECT user_id FROM account")));
    }
  }

  private void expectEachOnce(List<String> users) {
    expect(USERS, users.size());
    expect(USERS, Set.copyOf(users).size());
  }

  private void expect(int expected, int actual) {
    if (expected != actual) {
      out.println(
          "wrong "
              + actual
              + " rows instead of "
              + expected
              + " at "
              + new Throwable().getStackTrace()[1]);
    }
  }

  /** {@code entry} is empty for what changes nothing. */
  private void attempt(
      String entry, boolean inTransaction, Consumer<RunningApplication.RoutedSql> work) {
    try (SqlSession session = app.open(!inTransaction)) {
      work.accept(session.getMapper(RunningApplication.RoutedSql.class));
      session.commit();
      if (!entry.isEmpty()) {
        out.println("done " + entry);
      }
    } catch (RuntimeException e) {
      Throwable cause =
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .filter(SQLException.class::isInstance)
              .findFirst()
              .orElse(e);
      String state = cause instanceof SQLException error ? String.valueOf(error.getSQLState()) : "";
      if (state.startsWith("08")
          || state.startsWith("57P")
          || cause instanceof SQLTransientConnectionException) {
        out.println("unknown " + entry);
        Pause.of(Duration.ofMillis(50));
      } else if (inTransaction && state.startsWith("40")) {
        out.println("straddled " + entry + ": " + cause.getMessage());
      } else {
        e.printStackTrace();
        out.println("wrong " + entry + " has failed: " + cause.toString().replace('\n', ' '));
      }
    }
  }
}

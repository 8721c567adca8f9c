package io.dbrouter.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * One contender's JVM. It starts its application, proves it, and then measures what each input line
 * asks.
 */
public final class Contender {
  /** Marks an answer among whatever else a contender prints. */
  static final String ANSWER = "answer ";

  private Contender() {}

  /**
   * {@code properties} gives the application's settings, for the databases that were made for it.
   */
  public static void serve(
      Class<?> application, int dbCount, int tbCount, Function<Shards, List<String>> properties)
      throws IOException, RunnerException {
    try (Shards shards = Shards.create(dbCount, tbCount);
        ConfigurableApplicationContext context =
            new SpringApplicationBuilder(application)
                .properties(
                    "spring.main.banner-mode=off",
                    "spring.main.web-application-type=none",
                    "logging.level.root=error")
                .properties(properties.apply(shards).toArray(String[]::new))
                .run()) {
      Store store = context.getBean(Store.class);
      store.call(1, orders -> orders.add(new Order(1, 1)));
      System.out.println(ANSWER + "started");
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String request; (request = requests.readLine()) != null; ) {
        List<String> words = List.of(request.split(" "));
        System.out.println(
            ANSWER
                + (request.equals("prove")
                    ? prove(store, shards)
                    : measure(
                        words.get(0),
                        Integer.parseInt(words.get(1)),
                        Integer.parseInt(words.get(2)),
                        shards)));
      }
    }
  }

  /** Runs each case, and reads what it did from the physical tables. */
  private static String prove(Store store, Shards shards) {
    LongStream.rangeClosed(2, Calls.USERS)
        .forEach(user -> store.call(user, orders -> orders.add(new Order(user, user))));
    Calls.serve(store);
    Calls calls = new Calls();
    List<Long> page =
        LongStream.rangeClosed(1, Calls.USERS)
            .mapToObj(user -> new Order(user, user))
            .sorted(Comparator.comparingLong(Order::getTotal).reversed())
            .skip(20)
            .limit(20)
            .map(Order::getId)
            .toList();
    check(calls.page().stream().map(Order::getId).toList().equals(page), "the page");
    for (int i = 0; i < 20; i++) {
      Order found = calls.select();
      check(
          found.getTotal() == new Order(0, found.getId()).getTotal()
              && calls.dynamicSql().size() == 1,
          "a select");
      check(calls.insert() + calls.transaction() + calls.insert100() == 103, "a write's count");
    }
    List<String> users = new ArrayList<>();
    long[] rows = {0};
    shards.forEachTable(
        (database, table) -> {
          List<String> own = database.rows("SELECT user_id FROM " + table);
          check(!own.isEmpty() || shards.tbCount() > 4, "the spread");
          users.addAll(Set.copyOf(own));
          rows[0] += own.size();
        });
    check(users.size() == Calls.USERS && rows[0] == Calls.USERS + 20 * 102, "where the rows lie");
    removeNewRows(shards);
    return "proven";
  }

  private static void check(boolean holds, String what) {
    if (!holds) {
      throw new IllegalStateException("The contender is wrong about " + what + ".");
    }
  }

  private static void removeNewRows(Shards shards) {
    shards.forEachTable(
        (database, table) ->
            database.execute("DELETE FROM " + table + " WHERE id > " + Calls.USERS));
  }

  /**
   * Returns nanoseconds and bytes for a call. This JVM is the fork, so that contenders can take
   * turns.
   */
  private static String measure(String benchmark, int threads, int millis, Shards shards)
      throws RunnerException {
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include("Calls\\." + benchmark + "$")
                    .forks(0)
                    .threads(threads)
                    .warmupIterations(0)
                    .measurementIterations(1)
                    .measurementTime(TimeValue.milliseconds(millis))
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.NANOSECONDS)
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    if (benchmark.startsWith("insert") || benchmark.equals("transaction")) {
      removeNewRows(shards);
    }
    return result.getPrimaryResult().getScore()
        + " "
        + requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore();
  }
}

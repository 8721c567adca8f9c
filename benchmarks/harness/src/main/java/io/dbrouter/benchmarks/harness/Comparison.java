package io.dbrouter.benchmarks.harness;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;

/** Lets the contenders take turns, and prints their costs as ratios to the first one's. */
public final class Comparison {
  private static final int GENERATIONS = Integer.getInteger("generations", 3);
  private static final int TURN_MILLIS = 200;
  private static final int WARM_UP_MILLIS = 8_000;
  private static final int COLD_STARTS = 10;
  private static final List<String> ALL =
      List.of(
          System.getProperty(
                  "contenders", "plain,db-router,dynamic-datasource,bugstack,shardingsphere")
              .split(","));

  private record Case(String benchmark, int threads) {
    @Override
    public String toString() {
      return benchmark + (threads == 1 ? "" : ", " + threads + " threads");
    }
  }

  private Comparison() {}

  /** Each argument names a part: h2, mysql, start or scale. */
  public static void main(String[] parts) throws IOException {
    for (String part : parts) {
      switch (part) {
        case "h2" ->
            compare(
                "H2",
                ALL,
                cases(
                    List.of(1, 2),
                    "select",
                    "insert",
                    "transaction",
                    "insert100",
                    "dynamicSql",
                    "page"),
                10);
        case "mysql" -> compare("MySQL", ALL, cases(List.of(1), "select", "insert"), 25);
        case "start" -> coldStarts();
        case "scale" -> {
          compare(
              "2x4 and 16x256",
              List.of("db-router", "db-router 16 256"),
              cases(List.of(1), "select", "selectOneUser"),
              15);
          compare(
              "Long inserts",
              List.of("plain", "db-router"),
              cases(List.of(1), "insert1000", "insert10000"),
              6);
        }
        default ->
            throw new IllegalArgumentException(
                "There is no part " + part + ". Use h2, mysql, start, scale, memory or reshard.");
      }
    }
  }

  private static List<Case> cases(List<Integer> threads, String... benchmarks) {
    return threads.stream()
        .flatMap(count -> Stream.of(benchmarks).map(benchmark -> new Case(benchmark, count)))
        .toList();
  }

  private static void compare(String title, List<String> contenders, List<Case> cases, int rounds)
      throws IOException {
    Map<Case, List<List<Jvm.Cost>>> turns = new LinkedHashMap<>();
    for (int generation = 1; generation <= GENERATIONS; generation++) {
      System.err.println(title + ": fresh JVMs, " + generation + " of " + GENERATIONS);
      List<Jvm> jvms = new ArrayList<>();
      for (String contender : contenders) {
        jvms.add(warm(new Jvm(contender, title.equals("MySQL")), cases));
      }
      for (int round = 0; round < rounds; round++) {
        for (Case each : cases) {
          turns
              .computeIfAbsent(each, unused -> new ArrayList<>())
              .add(takeTurns(jvms, each, round + generation));
        }
      }
      for (Jvm jvm : jvms) {
        jvm.close();
      }
    }
    header(title + ": time", contenders);
    turns.forEach(
        (each, costs) ->
            row(each.toString(), ratios(costs, cost -> cost.nanos() / 1_000, "%,.1f us")));
    header(title + ": bytes a call", contenders);
    turns.forEach(
        (each, costs) -> {
          if (each.threads() == 1) {
            row(
                each.toString(),
                IntStream.range(0, contenders.size())
                    .mapToObj(
                        i ->
                            format(
                                "%,.0f",
                                statistics(costs.stream().mapToDouble(turn -> turn.get(i).bytes()))
                                    .getPercentile(50)))
                    .toList());
          }
        });
  }

  private static Jvm warm(Jvm jvm, List<Case> cases) throws IOException {
    jvm.ask("prove");
    List<Case> single = cases.stream().filter(each -> each.threads() == 1).toList();
    // Twice, since one case's code paths undo some of what was compiled for the one before.
    for (Case each : Stream.concat(single.stream(), single.stream()).toList()) {
      jvm.measure(
          each.benchmark(), 1, Math.max(WARM_UP_MILLIS / 2, 2 * WARM_UP_MILLIS / single.size()));
    }
    return jvm;
  }

  private static List<Jvm.Cost> takeTurns(List<Jvm> jvms, Case each, int first) throws IOException {
    Jvm.Cost[] costs = new Jvm.Cost[jvms.size()];
    for (int i = 0; i < costs.length; i++) {
      int turn = (first + i) % costs.length;
      costs[turn] = jvms.get(turn).measure(each.benchmark(), each.threads(), TURN_MILLIS);
    }
    return List.of(costs);
  }

  private static void coldStarts() throws IOException {
    List<List<Double>> rounds = new ArrayList<>();
    for (int round = 0; round < COLD_STARTS; round++) {
      List<Double> seconds = new ArrayList<>();
      for (String contender : ALL) {
        try (Jvm jvm = new Jvm(contender, false)) {
          seconds.add(jvm.startSeconds());
        }
      }
      rounds.add(seconds);
    }
    Set<String> plain = Jvm.jars("plain");
    List<String> added = new ArrayList<>();
    for (String contender : ALL) {
      // This project gives JSpecify to all its modules, but of the contenders only db-router brings
      // it.
      added.add(
          Long.toString(
              Jvm.jars(contender).stream()
                  .filter(
                      jar ->
                          !plain.contains(jar)
                              || (jar.equals("jspecify") && contender.equals("db-router")))
                  .count()));
    }
    header("Start", ALL);
    row("cold start", ratios(rounds, seconds -> seconds, "%.1f s"));
    row("jars added", added);
  }

  /**
   * The first contender's own median, then each other's mean ratio to it in the same round, with
   * its 95% interval.
   */
  private static <T> List<String> ratios(
      List<List<T>> rounds, ToDoubleFunction<T> value, String unit) {
    List<String> cells =
        new ArrayList<>(
            List.of(
                format(
                    unit,
                    statistics(
                            rounds.stream().mapToDouble(round -> value.applyAsDouble(round.get(0))))
                        .getPercentile(50))));
    IntStream.range(1, rounds.get(0).size())
        .forEach(
            i -> {
              // In logarithms, or noise alone would raise the mean of a ratio.
              ListStatistics logs =
                  statistics(
                      rounds.stream()
                          .mapToDouble(
                              round ->
                                  Math.log(
                                      value.applyAsDouble(round.get(i))
                                          / value.applyAsDouble(round.get(0)))));
              double ratio = Math.exp(logs.getMean());
              cells.add(
                  format("%.2f", ratio)
                      + " ± "
                      + format("%.2f", ratio * Math.expm1(logs.getMeanErrorAt(0.95))));
            });
    return cells;
  }

  private static ListStatistics statistics(DoubleStream values) {
    return new ListStatistics(values.toArray());
  }

  private static String format(String pattern, double number) {
    return String.format(Locale.ROOT, pattern, number);
  }

  private static void header(String title, List<String> contenders) {
    System.out.println();
    row(title, contenders);
    row("---", Collections.nCopies(contenders.size(), "---"));
  }

  private static void row(String name, List<String> cells) {
    System.out.println("| " + name + " | " + String.join(" | ", cells) + " |");
  }
}

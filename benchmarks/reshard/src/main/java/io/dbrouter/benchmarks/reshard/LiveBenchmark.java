package io.dbrouter.benchmarks.reshard;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/** Grows 8x32 to 9x32 under steady writes, and measures what the writers notice. */
public final class LiveBenchmark {
  private static final int STEADY_RATE = 500;
  private static final Duration BURST = Duration.ofSeconds(3);
  private static final int BURSTS = 5;
  private static final Pattern HELD = Pattern.compile("held for (\\d+ ms)");

  private final Tool tool;
  private final List<String> steps = new ArrayList<>();
  private final List<Rates> rates = new ArrayList<>();

  /** Calls a second at full speed, while the tool does not run. */
  private record Rates(String when, double alone, double inTransactions) {}

  private LiveBenchmark(Tool tool) {
    this.tool = tool;
  }

  /** The one argument is the tool's jar. */
  public static void main(String[] args) throws Exception {
    try (Orders orders = new Orders()) {
      LiveBenchmark benchmark = new LiveBenchmark(new Tool(orders, args[0]));
      long before = orders.sumOfTotals();
      LongAdder cents = new LongAdder();
      benchmark.move(orders, cents);
      orders.checkGrown();
      if (orders.sumOfTotals() - before != cents.sum()) {
        throw new IllegalStateException(
            "The tables do not hold the " + cents + " cents that were acknowledged.");
      }
      benchmark.print();
    }
  }

  private void move(Orders orders, LongAdder cents) throws IOException, InterruptedException {
    try (Payer old = new Payer(orders, 8, cents)) {
      measure("while warming up", old);
      rates.clear();
      measure("before the move", old);
      step("status", old); // what starting any JVM does to the longest call
      step("start", old);
    }
    try (Payer app = new Payer(orders, 9, cents)) {
      measure("after `start`", app);
      step("switch", app);
      measure("after `switch`", app);
      step("revert", app);
      step("switch", app);
      step("finish", app);
      measure("after `finish`", app);
    }
  }

  private void measure(String when, Payer app) {
    rates.add(new Rates(when, medianRate(app, false), medianRate(app, true)));
  }

  private static double medianRate(Payer app, boolean inTransactions) {
    return DoubleStream.generate(
            () -> {
              long end = System.nanoTime() + BURST.toNanos();
              return app.pay(0, inTransactions, () -> System.nanoTime() < end).join().calls()
                  / (double) BURST.toSeconds();
            })
        .limit(BURSTS)
        .sorted()
        .toArray()[BURSTS / 2];
  }

  private void step(String command, Payer app) throws IOException, InterruptedException {
    AtomicBoolean running = new AtomicBoolean(true);
    CompletableFuture<Payer.Outcome> writes = app.pay(STEADY_RATE, false, running::get);
    long start = System.nanoTime();
    Matcher held;
    try {
      held = HELD.matcher(tool.run(command));
    } finally {
      running.set(false);
    }
    Payer.Outcome outcome = writes.join();
    steps.add(
        String.format(
            Locale.ROOT,
            "| `%s` | %.0f s | %s | %d ms | %,d | %d |",
            command,
            (System.nanoTime() - start) / 1e9,
            held.find() ? held.group(1) : "",
            outcome.longest().toMillis(),
            outcome.calls(),
            outcome.failures()));
  }

  private void print() {
    System.out.println(
        "| command | time | writers held | longest call | calls | failed |\n| --- | --- | --- | --- | --- | --- |");
    steps.forEach(System.out::println);
    System.out.println(
        "\n| writes a second | single statements | transactions of two |\n| --- | --- | --- |");
    Rates first = rates.get(0);
    for (Rates each : rates) {
      System.out.printf(
          Locale.ROOT,
          "| %s | %,.0f (%.0f%%) | %,.0f (%.0f%%) |%n",
          each.when,
          each.alone,
          100 * each.alone / first.alone,
          each.inTransactions,
          100 * each.inTransactions / first.inTransactions);
    }
  }
}

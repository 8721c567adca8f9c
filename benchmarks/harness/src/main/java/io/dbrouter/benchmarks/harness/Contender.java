package io.dbrouter.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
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

  static final String REFUSED = "refused";

  private Contender() {}

  /**
   * {@code properties} gives the application's settings, for the databases that were made for it.
   */
  public static void serve(
      Class<?> application, Setup setup, Function<Shards, List<String>> properties)
      throws IOException, RunnerException {
    try (Shards shards = Shards.create(setup.dbCount(), setup.tbCount())) {
      List<String> settings = properties.apply(shards);
      ConfigurableApplicationContext context = start(application, settings);
      Store store = context.getBean(Store.class);
      store.call(1, orders -> orders.add(new Order(1, 1)));
      Calls.serve(context);
      System.out.println(ANSWER + "started");
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String request; (request = requests.readLine()) != null; ) {
        String[] words = request.split(" ", -1);
        String answer = "done";
        switch (words[0]) {
          case "fill" -> Proof.fill(store, setup.ordersOfUser());
          case "prove" -> answer = prove(words[1], shards);
          case "compiled" ->
              answer = "" + ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
          case "close" -> context.close();
          case "restart" -> answer = "" + Restart.seconds(application, settings);
          default ->
              answer =
                  measure(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]), shards);
        }
        System.out.println(ANSWER + answer);
      }
      context.close();
    }
  }

  static ConfigurableApplicationContext start(Class<?> application, List<String> settings) {
    return new SpringApplicationBuilder(application)
        .properties(
            "spring.main.banner-mode=off",
            "spring.main.web-application-type=none",
            "logging.level.root=error")
        .properties(settings.toArray(String[]::new))
        .run();
  }

  private static String prove(String benchmark, Shards shards) {
    try {
      if (!new Proof(shards, new Calls()).holds(benchmark)) {
        throw new IllegalStateException("The contender is wrong about " + benchmark + ".");
      }
      return "proven";
    } catch (RuntimeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause.getClass().getName().equals("io.dbrouter.internal.error.Refusal")) {
          return REFUSED;
        }
      }
      throw e;
    }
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
      shards.removeNewRows();
    }
    return result.getPrimaryResult().getScore()
        + " "
        + requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore();
  }
}

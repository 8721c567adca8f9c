package io.dbrouter.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;

/** An application that starts in a fresh JVM, on databases that have their tables and rows. */
public final class Restart {
  private Restart() {}

  /** From the launch to the first row that is read. */
  static double seconds(Class<?> application, List<String> settings) throws IOException {
    long start = System.nanoTime();
    Process process =
        Jvm.launch(
                System.getProperty("java.class.path"),
                Restart.class.getName(),
                List.of(application.getName()))
            .start();
    try (Writer input = process.outputWriter(UTF_8)) {
      input.write(String.join("\n", settings));
    }
    Jvm.answer(process);
    double seconds = (System.nanoTime() - start) / 1e9;
    process.onExit().join();
    return seconds;
  }

  public static void main(String[] args) throws IOException, ClassNotFoundException {
    List<String> settings = new String(System.in.readAllBytes(), UTF_8).lines().toList();
    try (ConfigurableApplicationContext context =
        Contender.start(Class.forName(args[0]), settings)) {
      Order first = context.getBean(Store.class).call(1, orders -> orders.find(new Order(1, 1)));
      System.out.println(Contender.ANSWER + first.getId());
    }
  }
}

package io.dbrouter.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running {@link Contender}, on its own module's class path. */
final class Jvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader answers;
  private final double startSeconds;

  /** The cost of one call. */
  record Cost(double nanos, double bytes) {}

  /** A name such as "db-router 16 256" gives the module, then its arguments. */
  Jvm(String name, boolean onMysql) throws IOException {
    List<String> words = List.of(name.split(" "));
    Path target = Path.of("benchmarks", words.get(0), "target");
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms1g",
                "-Xmx1g",
                "-XX:+UseParallelGC",
                "-cp",
                target.resolve("classes")
                    + File.pathSeparator
                    + Files.readString(target.resolve("classpath")),
                "io.dbrouter.benchmarks." + words.get(0).replace("-", "") + ".Application"));
    command.addAll(words.subList(1, words.size()));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    if (!onMysql) {
      builder.environment().remove("TEST_DB_URL");
    }
    long start = System.nanoTime();
    this.process = builder.start();
    this.answers = process.inputReader(UTF_8);
    answer();
    this.startSeconds = (System.nanoTime() - start) / 1e9;
  }

  /** The names of a module's jars, without their versions. */
  static Set<String> jars(String module) throws IOException {
    return Stream.of(
            Files.readString(Path.of("benchmarks", module, "target", "classpath"))
                .split(File.pathSeparator))
        .map(jar -> String.valueOf(Path.of(jar).getFileName()).replaceFirst("-\\d.*", ""))
        .collect(Collectors.toSet());
  }

  /** From the launch to the first stored row. */
  double startSeconds() {
    return startSeconds;
  }

  private String answer() throws IOException {
    StringBuilder other = new StringBuilder();
    for (String line; (line = answers.readLine()) != null; other.append(line).append('\n')) {
      if (line.startsWith(Contender.ANSWER)) {
        return line.substring(Contender.ANSWER.length());
      }
    }
    throw new IOException("A contender has failed:\n" + other);
  }

  String ask(String request) throws IOException {
    process.outputWriter(UTF_8).append(request).append('\n').flush();
    return answer();
  }

  Cost measure(String benchmark, int threads, int millis) throws IOException {
    List<String> numbers = List.of(ask(benchmark + " " + threads + " " + millis).split(" "));
    return new Cost(Double.parseDouble(numbers.get(0)), Double.parseDouble(numbers.get(1)));
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }
}

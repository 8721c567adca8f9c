package io.dbrouter.cli.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dbrouter.cli.Run;
import io.dbrouter.testing.TestDriver;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import picocli.CommandLine;

/** The code of the first release, run in this JVM beside today's. */
final class Release extends URLClassLoader {
  private static final Path JAR = Path.of("..", ".release", "db-router.jar");
  private static Release loaded;

  private Release() throws IOException {
    super(
        new URL[] {
          JAR.toUri().toURL(),
          Release.class.getProtectionDomain().getCodeSource().getLocation(),
          TestDriver.class.getProtectionDomain().getCodeSource().getLocation()
        },
        Release.class.getClassLoader());
  }

  /** Skips the test if the release is not built, but never in CI. */
  static synchronized Release get() throws IOException {
    assumeTrue(
        Files.exists(JAR) || System.getenv("CI") != null, "Run scripts/build-release first.");
    if (loaded == null) {
      assertThat(JAR).exists();
      loaded = new Release();
    }
    return loaded;
  }

  /** The router and its hashes are the release's own. Drivers and other libraries are shared. */
  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.matches("(io\\.dbrouter|com\\.dynatrace)\\..*")
        || name.startsWith(MortalDriver.class.getName())) {
      return super.loadClass(name, resolve);
    }
    Class<?> known = findLoadedClass(name);
    return known != null ? known : findClass(name);
  }

  CommandLine commandLine() throws ReflectiveOperationException {
    return (CommandLine) loadClass("io.dbrouter.cli.Main").getMethod("commandLine").invoke(null);
  }

  /** As {@link Run#of}. */
  Run run(Object... arguments) throws ReflectiveOperationException {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    CommandLine tool = commandLine().setOut(new PrintWriter(out)).setErr(new PrintWriter(err));
    int status = tool.execute(Run.words(arguments).toArray(String[]::new));
    return new Run(status, out.toString(), err.toString());
  }

  /** {@link Application}, linked with the release. */
  @SuppressWarnings("unchecked")
  BiConsumer<List<DataSource>, List<Integer>> application() throws ReflectiveOperationException {
    var application =
        (BiConsumer<List<DataSource>, List<Integer>>)
            loadClass(Application.class.getName()).getConstructor().newInstance();
    return (databases, users) -> {
      Thread thread = Thread.currentThread();
      ClassLoader usual = thread.getContextClassLoader();
      thread.setContextClassLoader(this); // MyBatis finds a mapper by its name
      try {
        application.accept(databases, users);
      } finally {
        thread.setContextClassLoader(usual);
      }
    };
  }
}

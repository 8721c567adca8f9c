package io.dbrouter.cli.lab;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.BaseCommand;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.cli.support.Finding;
import io.dbrouter.internal.engine.Settings;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.placement.Keys;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.plan.AssumedCatalog;
import io.dbrouter.internal.plan.KeyColumn;
import io.dbrouter.internal.plan.Plan;
import io.dbrouter.internal.plan.PlanText;
import io.dbrouter.internal.plan.Planner;
import io.dbrouter.internal.plan.Request;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import io.dbrouter.internal.sql.Dialect;
import java.math.BigInteger;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints where a statement goes, and why. */
@Command(
    name = "explain",
    description =
        "Prints where a statement goes and why, with its physical SQL. It needs no database.",
    footer = {
      "%nExamples:",
      "  db-router explain --config application.yml \"SELECT * FROM orders WHERE user_id = ?\" --param alice",
      "  db-router explain --config application.yml --all-shards \"SELECT COUNT(*) FROM orders\""
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class Explain extends BaseCommand {
  /** What a question mark stands for if it is given no value. */
  private static final long SAMPLE = 1;

  @Option(
      names = "--config",
      paramLabel = "YML",
      required = true,
      description = "The application's yml.")
  private Path file;

  @Option(
      names = "--param",
      paramLabel = "VALUE",
      description = "The value of the next question mark. Repeat it for each.")
  private List<String> values = new ArrayList<>();

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Run it under this key's route, as @DBRouter does.")
  private @Nullable String key;

  @Option(names = "--all-shards", description = "Run it as under @AllShards.")
  private boolean allShards;

  @Option(names = "--in-transaction", description = "Run it inside a transaction.")
  private boolean inTransaction;

  @Parameters(
      paramLabel = "SQL",
      description = "The statement, with logical names and question marks.")
  private String sql;

  @Override
  public Integer call() throws SQLException {
    ConfigFile config = config(file);
    Settings settings = config.settings();
    Topology topology = settings.topology();
    String defaultName =
        requireNonNullElse(settings.defaultDatabase(), topology.databases().get(0));
    Planner planner = new Planner(topology, settings.keyless());
    Request request =
        new Request(
            () -> "The statement",
            sql,
            route(topology),
            this::value,
            Request.UNCUT,
            new AssumedCatalog(
                dialect(config),
                KeyColumn::assumed,
                topology.databases().indexOf(defaultName),
                inTransaction));
    try {
      Plan plan = planner.plan(request);
      planner.reasons(request).forEach(out()::println);
      PlanText.of(plan, index -> index < 0 ? defaultName : topology.databases().get(index))
          .forEach(out()::println);
    } catch (Refusal e) {
      throw new Finding("It is refused. " + e.getMessage());
    }
    err()
        .println(
            "No database was asked, so each key column is assumed to have the type of its value.");
    if (sql.chars().filter(c -> c == '?').count() > values.size()) {
      err().println("A question mark with no --param stands for " + SAMPLE + ".");
    }
    return ALL_WELL;
  }

  private Route route(Topology topology) {
    if (key != null && allShards) {
      throw new BadInput("--key and --all-shards exclude each other. Give one of them.");
    }
    return key != null
        ? Routes.toKey(topology.main(), Keys.text(key, "--key"), null)
        : allShards ? Route.ALL : Route.NONE;
  }

  private Object value(int position) {
    if (position >= values.size()) {
      return SAMPLE;
    }
    String text = values.get(position);
    return !text.isEmpty() && KeyColumn.isPlainInteger(text) ? new BigInteger(text) : text;
  }

  /** The URL tells, so no connection is needed. */
  private static Dialect dialect(ConfigFile config) {
    String url =
        config.config().pools(config.map().names()).values().iterator().next().getJdbcUrl();
    if (url.contains(":postgresql:")) {
      return Dialect.POSTGRESQL;
    } else if (url.contains(":mysql:") || url.contains(":mariadb:")) {
      return Dialect.MYSQL;
    } else if (url.contains(":h2:")) {
      return Dialect.H2;
    }
    throw new BadInput(
        "The URLs in " + config.file() + " name none of MySQL, PostgreSQL and H2. Correct them.");
  }
}

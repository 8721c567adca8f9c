package io.dbrouter.internal.plan;

import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.sql.Fragment;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Prints a plan: the way that it takes, and its physical statements. */
public final class PlanText {
  private static final int MOST_PARTS = 8;

  private final IntFunction<String> databases;
  private final List<String> lines = new ArrayList<>();

  private PlanText(IntFunction<String> databases) {
    this.databases = databases;
  }

  /** {@code databases} names a database by its index, and the default one by -1. */
  public static List<String> of(Plan plan, IntFunction<String> databases) throws SQLException {
    PlanText text = new PlanText(databases);
    text.add(plan);
    return text.lines;
  }

  private void add(Plan plan) throws SQLException {
    if (plan instanceof Plan.Single single) {
      add("It runs as one statement:", List.of(single.part()));
    } else if (plan instanceof Plan.Write write) {
      add("It writes in " + write.parts().size() + " parts, whose counts add up:", write.parts());
    } else if (plan instanceof Plan.Broadcast broadcast) {
      add(
          "It runs on the first copy, and the other databases get the rows that it changes:",
          List.of(broadcast.part()));
      if (broadcast.reach() instanceof Reach.Anywhere) {
        lines.add("To find those rows, it reads the whole table before and after.");
      }
    } else if (plan instanceof Plan.Read read) {
      add("Way 1: the router merges the rows of " + read.parts().size() + " parts:", read.parts());
      if (read.merge().hiddenColumns() > 0 && read.otherwise() != null) {
        lines.add(
            "If it cannot compare their values exactly, or the groups are too many, it takes way 2.");
      }
    } else if (plan instanceof Plan.Search search) {
      add(
          "It first searches for its rows, and then runs only where it finds some:",
          search.probes());
    } else if (plan instanceof Plan.Sequence sequence) {
      for (Plan step : sequence.steps()) {
        add(step);
      }
    } else {
      add(((Plan.Finish) plan).planner().plan(Inspector.NONE));
    }
  }

  private void add(StagedQuery plan) throws SQLException {
    lines.add(
        plan.gathers()
            ? "Way 3: it gathers rows into temporary tables, up to db-router.gather-limit."
            : "Way 2: the shards' results go into temporary tables.");
    addSteps(plan);
  }

  private void addSteps(StagedQuery plan) throws SQLException {
    for (StagedQuery subquery : plan.before()) {
      addSteps(subquery);
      lines.add("The next steps use its value.");
    }
    for (Stage stage : plan.stages()) {
      String lookups =
          stage.lookups().stream()
              .map(
                  lookup ->
                      ", where "
                          + lookup.column()
                          + " is among "
                          + lookup.stage()
                          + "."
                          + lookup.stageColumn())
              .collect(joining());
      add(
          stage.table()
              + (stage.gathers() ? " gathers rows of " : " takes results from ")
              + stage.what()
              + lookups
              + ":",
          stage.parts().with(Map.of()));
    }
    lines.add("One database then runs:");
    lines.add("  " + oneLine(plan.query()));
  }

  private void add(String title, List<Plan.Part> parts) {
    lines.add(title);
    parts.stream()
        .limit(MOST_PARTS)
        .forEach(
            part ->
                lines.add("  " + databases.apply(part.database()) + ": " + oneLine(part.sql())));
    if (parts.size() > MOST_PARTS) {
      lines.add("  and " + (parts.size() - MOST_PARTS) + " more");
    }
  }

  private static String oneLine(Fragment sql) {
    return sql.text().replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.sql.Fragment;
import java.util.List;
import java.util.Map;

/**
 * A query that a database finishes from temporary tables.
 *
 * @param before subqueries that were run first, and whose values stand in these stages
 * @param copies further tables, each with the rows of a stage's, for MySQL
 */
public record StagedQuery(
    List<StagedQuery> before, List<Stage> stages, Map<String, String> copies, Fragment query) {
  public boolean gathers() {
    return before.stream().anyMatch(StagedQuery::gathers)
        || stages.stream().anyMatch(Stage::gathers);
  }
}

package io.dbrouter.internal.plan;

import io.dbrouter.internal.sql.Fragment;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Which rows of a broadcast table a statement can change, as far as its SQL shows. */
public sealed interface Reach {
  /** Any of them. */
  record Anywhere() implements Reach {}

  /**
   * Those that an UPDATE or a DELETE selects.
   *
   * @param selection its FROM and WHERE
   * @param assigned the columns that it sets, in lower case
   */
  record Matching(Fragment selection, Set<String> assigned) implements Reach {}

  /**
   * New rows, and no others.
   *
   * @param byKey given the primary key's columns, conditions that together find the rows; none if
   *     the statement does not show their keys
   */
  record Added(int count, Function<List<String>, List<Fragment>> byKey) implements Reach {}
}

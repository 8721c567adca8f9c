package io.dbrouter.internal.plan;

import io.dbrouter.internal.dialect.ValueKind;
import io.dbrouter.internal.sql.Fragment;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What one call does. It is a value: nothing has run yet. {@link Finish} and {@link Search} are
 * planned further as they run.
 */
public sealed interface Plan {
  /**
   * One physical statement.
   *
   * @param database its index, or -1 for the default database
   * @param table the index of its suffix, or -1 if it has none or several
   * @param name for messages, as in {@code db01.orders_003}
   * @param rows of an insert that was cut up, which of the caller's rows it has; else empty
   */
  record Part(int database, int table, Supplier<String> name, Fragment sql, List<Integer> rows) {}

  /**
   * The user's text, with suffixes, on one database.
   *
   * @param analysis null for plain JDBC that the router cannot read
   * @param labels takes the suffixes out of a column's label; null where none can be in one
   * @param counted whether the meters count it, as they do all but unplanned JDBC
   */
  record Single(
      Part part,
      @Nullable Analysis analysis,
      boolean writes,
      @Nullable UnaryOperator<String> labels,
      boolean counted)
      implements Plan {}

  /**
   * A query whose parts' rows are merged.
   *
   * @param sample the first part's query with no rows
   * @param otherwise for where the rows turn out not to merge exactly; null if the query locks
   * @param limit {@link Long#MAX_VALUE} if there is none
   */
  record Read(
      List<Part> parts,
      Fragment sample,
      Merge merge,
      long offset,
      long limit,
      boolean writes,
      @Nullable UnaryOperator<String> labels,
      @Nullable Finish otherwise,
      Trimmer trimmer)
      implements Plan {}

  /** Plans a query's parts again, without the work for the types that its values do not have. */
  interface Trimmer {
    /** {@code kinds} gives the kind of value in a hidden column. */
    List<Part> parts(IntFunction<ValueKind> kinds);
  }

  /** A query that a database finishes. Its stages depend on what columns the tables have. */
  record Finish(String callerName, Stager planner) implements Plan {}

  /** Plans the stages of such a query. */
  interface Stager {
    StagedQuery plan(Inspector inspector) throws SQLException;
  }

  /** A write whose parts' counts add up. They succeed or fail together, unless they are DDL. */
  record Write(List<Part> parts, Analysis analysis) implements Plan {}

  /**
   * A change of broadcast tables. It runs on the first copy, and the others get the rows that it
   * has changed there.
   *
   * @param tables as SQL spells them
   * @param deletes whether a row that is gone afterwards was deleted, and not given another key
   */
  record Broadcast(Part part, Analysis analysis, List<String> tables, Reach reach, boolean deletes)
      implements Plan {}

  /**
   * A write that first asks where its rows are.
   *
   * @param probes queries that give their own index if their shard has rows
   */
  record Search(List<Part> probes, Continuation then) implements Plan {}

  /** Statements that run one after another. */
  record Sequence(List<Plan> steps) implements Plan {}

  /** Plans the rest, once the indexes of the probes that found rows are known. */
  interface Continuation {
    Plan on(BitSet found) throws SQLException;
  }
}

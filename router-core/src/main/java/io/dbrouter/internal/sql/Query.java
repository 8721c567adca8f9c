package io.dbrouter.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A query, from its WITH to its lock.
 *
 * @param branches several if UNION, INTERSECT or EXCEPT joins them
 * @param tail its ORDER BY and all that follows; empty, at the query's end, if there is none
 * @param page its LIMIT, OFFSET and FETCH; empty if there is none
 * @param lock its FOR UPDATE or the like; empty if there is none
 * @param unusual a clause that only this flag tells of, such as INTO or WITH TIES
 */
public record Query(
    Span span,
    List<CommonTable> with,
    List<Branch> branches,
    Span tail,
    List<Sort> orderBy,
    Span page,
    @Nullable Expr offset,
    @Nullable Expr limit,
    Span lock,
    boolean unusual)
    implements Branch, Body {

  /** {@code nullsFirst} is null where the database decides. */
  public record Sort(Span span, Expr value, boolean descending, @Nullable Boolean nullsFirst) {
    /** What follows the value in SQL. */
    public String direction() {
      return (descending ? " DESC" : "")
          + (nullsFirst == null ? "" : nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }
  }

  /** Its one SELECT, or null if it has another form. */
  public @Nullable Select select() {
    return branches.size() == 1 && branches.get(0) instanceof Select select ? select : null;
  }

  /** Whether it may leave some of its rows out. */
  public boolean isCut() {
    return page.length() > 0 || unusual;
  }
}

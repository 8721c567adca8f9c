package io.dbrouter.internal.sql;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.internal.placement.Tables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A statement that gives the same result when it is run shard by shard.
 *
 * @param head what each shard runs, up to the items
 * @param items the rows of an insert, or the values of a top-level {@code key IN}; null if there
 *     are neither
 * @param merge null for a write
 */
public record SpanPlan(
    boolean inserts,
    Fragment head,
    @Nullable List<Item> items,
    Fragment tail,
    @Nullable Merge merge) {
  /** {@code key} is null if the statement does not show it. */
  public record Item(Fragment sql, @Nullable KeyUse key) {}

  /** Refuses a statement that is not known to be right in parts. */
  public static SpanPlan of(String sql, Dialect dialect, Tables tables) {
    return new SpanParser(Tokenizer.tokenize(sql, dialect), tables).parse();
  }

  public Fragment with(List<Item> some) {
    return Fragment.join(
        " ", List.of(head, Fragment.join(", ", some.stream().map(Item::sql).toList()), tail));
  }

  /** An upper estimate of the heap that this holds. */
  public long bytes() {
    Fragment whole = with(requireNonNullElse(items, List.of()));
    return 1_000
        + 6L * whole.text().length()
        + 24L * whole.parameters().size()
        + (items == null ? 0 : 200L * items.size());
  }
}

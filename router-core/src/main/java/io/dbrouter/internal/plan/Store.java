package io.dbrouter.internal.plan;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.sql.Change;
import io.dbrouter.internal.sql.Expr;
import io.dbrouter.internal.sql.Query;
import io.dbrouter.internal.sql.Select;
import io.dbrouter.internal.sql.Syntax;
import io.dbrouter.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values that a statement puts into a key column.
 *
 * @param change that does so
 * @param insertion of the new rows; null for an assignment
 * @param assigned null for new rows
 */
record Store(
    Key key, Change change, Change.@Nullable Insertion insertion, @Nullable Expr assigned) {
  static List<Store> in(Syntax syntax, KeyResolver keys, Function<TableUse, List<String>> columns) {
    List<Store> stores = new ArrayList<>();
    for (Change change : syntax.changes()) {
      TableUse target = change.target() == null ? null : keys.use(change.target());
      for (Change.Insertion insertion : change.insertions()) {
        for (String column : target == null ? List.<String>of() : columns.apply(target)) {
          stores.add(new Store(new Key(requireNonNull(target), column), change, insertion, null));
        }
      }
      for (Change.Assignment assignment : change.assignments()) {
        KeyResolver.Found key =
            change.target() == null
                ? keys.find(assignment.column())
                : keys.in(change.target(), syntax.tokens().foldedName(assignment.column().name()));
        if (key != null
            && !keepsKey(syntax.tokens(), change, key.key(), assignment.value(), keys)) {
          stores.add(new Store(key.key(), change, null, assignment.value()));
        }
      }
    }
    return stores;
  }

  /**
   * Whether the value is the row's own key, or in an upsert the key of the row that was offered.
   */
  private static boolean keepsKey(
      Tokens tokens, Change change, Key key, Expr value, KeyResolver keys) {
    if (change.verb() != Change.Verb.INSERT) {
      KeyResolver.Found same = keys.find(value);
      return same != null && same.key().equals(key);
    }
    Expr named =
        value instanceof Expr.Call call && call.name().equals("VALUES") && call.parts().size() == 1
            ? call.parts().get(0)
            : value;
    return named instanceof Expr.Column column
        && tokens.name(column.name()).equalsIgnoreCase(key.column());
  }

  /** Whether it puts new rows where their key says. */
  boolean placesRows() {
    return insertion != null && !key.isSecond();
  }

  /** The key's place in each new row, or -1 if the statement leaves the column out. */
  int position(Tokens tokens, KeyColumn column) {
    return position(tokens, column.position());
  }

  /** The same, for a column at this place in its table. */
  int position(Tokens tokens, int inTable) {
    List<Integer> columns = requireNonNull(insertion).columns();
    if (columns == null) {
      return inTable >= 0 ? inTable : Integer.MAX_VALUE; // which no row has
    }
    for (int i = 0; i < columns.size(); i++) {
      if (tokens.name(columns.get(i)).equalsIgnoreCase(key.column())) {
        return i;
      }
    }
    return -1;
  }

  /** The new rows. A query that gives them counts as one row, if its columns can be told. */
  Iterable<Expr> rows() {
    Query query = requireNonNull(insertion).query();
    if (query == null) {
      return insertion.rows();
    }
    Select select = query.select();
    return List.of(
        select == null || select.hasStar()
            ? new Expr.Opaque(query.span(), List.of())
            : new Expr.Row(query.span(), select.items().stream().map(Select.Item::value).toList()));
  }

  /** The key's value in one of the rows. */
  static Expr cell(Expr row, int position) {
    if (position < 0 || (row instanceof Expr.Row none && none.parts().isEmpty())) {
      return new Expr.Default(row.span());
    }
    return row instanceof Expr.Row cells && position < cells.parts().size()
        ? cells.parts().get(position)
        : new Expr.Opaque(row.span(), List.of());
  }
}

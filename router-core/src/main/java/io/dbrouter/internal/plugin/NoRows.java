package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.EmptyList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.mapping.MappedStatement;

/** What a query over an empty collection gives, without running. */
final class NoRows {
  private NoRows() {}

  /** Nothing, or the 0 of a lone COUNT. */
  @SuppressWarnings("unchecked") // the statement's own result type
  static <E> List<E> list(MappedStatement statement, EmptyList sql) {
    List<Object> rows = new ArrayList<>();
    if (sql.countsZero()) {
      Class<?> type = statement.getResultMaps().get(0).getType();
      rows.add(
          switch (type.getSimpleName()) {
            case "Integer", "int" -> (Object) 0;
            case "Long", "long", "Object" -> (Object) 0L;
            default ->
                throw new Refusal(
                    Refusal.Reason.UNMERGEABLE,
                    statement.getId()
                        + " counts an empty collection into a "
                        + type.getSimpleName()
                        + ". Return a long, or skip the call.");
          });
    }
    return (List<E>) rows;
  }

  static <E> Cursor<E> cursor(List<E> rows) {
    return new Cursor<>() {
      @Override
      public Iterator<E> iterator() {
        return rows.iterator();
      }

      @Override
      public boolean isOpen() {
        return false;
      }

      @Override
      public boolean isConsumed() {
        return true;
      }

      @Override
      public int getCurrentIndex() {
        return -1;
      }

      @Override
      public void close() {}
    };
  }
}

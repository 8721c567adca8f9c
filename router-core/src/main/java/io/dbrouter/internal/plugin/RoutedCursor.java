package io.dbrouter.internal.plugin;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.function.Supplier;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.exceptions.PersistenceException;
import org.jspecify.annotations.Nullable;

/** Brings a cursor's route back for each row, whose nested selects run long after the call. */
record RoutedCursor<E>(Cursor<E> cursor, Routes routes, Route route, Release release)
    implements Cursor<E> {
  @Override
  public Iterator<E> iterator() {
    Iterator<E> rows = cursor.iterator();
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        boolean more = nested(rows::hasNext);
        if (!more) {
          finish();
        }
        return more;
      }

      @Override
      public E next() {
        return nested(rows::next);
      }
    };
  }

  @Override
  public void close() {
    try {
      cursor.close();
    } catch (Exception e) { // checked in MyBatis 3.5 only
      throw new PersistenceException("The cursor could not be closed.", e);
    } finally {
      finish();
    }
  }

  private <T extends @Nullable Object> T nested(Supplier<T> step) {
    try (var unused = routes.enterStatement(route, null)) {
      return step.get();
    } catch (RuntimeException e) {
      throw Refusal.unwrap(e);
    }
  }

  private void finish() {
    try {
      release.close();
    } catch (SQLException e) {
      throw new PersistenceException("The cursor could not be closed.", e);
    }
  }

  @Override
  public boolean isOpen() {
    return cursor.isOpen();
  }

  @Override
  public boolean isConsumed() {
    return cursor.isConsumed();
  }

  @Override
  public int getCurrentIndex() {
    return cursor.getCurrentIndex();
  }
}

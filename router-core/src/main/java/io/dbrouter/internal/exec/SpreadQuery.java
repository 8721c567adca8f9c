package io.dbrouter.internal.exec;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.plan.Plan;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Runs a query over several shards, in the first way that turns out to be exact. */
final class SpreadQuery implements Outcome {
  private @Nullable ResultSet result;
  private @Nullable ResultSet unread;

  /** Closing the result gives the connections back. */
  ResultSet run(Call call, Plan plan) throws SQLException {
    ResultSet rows =
        plan instanceof Plan.Read read
            ? merge(call, read)
            : new Finisher(call, (Plan.Finish) plan).run();
    result = rows;
    // The parts of a stream may run only when their rows are wanted.
    var confirmation = call.streamed() ? call.session().layout().laterConfirmation() : null;
    unread = confirmation == null ? rows : ConfirmedRows.of(rows, confirmation);
    return unread;
  }

  private static ResultSet merge(Call call, Plan.Read read) throws SQLException {
    Plan.Finish otherwise = read.otherwise();
    try {
      return new MergedQuery(call, read, otherwise != null).run();
    } catch (Inexact inexact) {
      if (otherwise == null) {
        throw inexact.refusal();
      }
      try {
        return new Finisher(call, otherwise).run();
      } catch (Refusal noTemporaryTables) {
        if (!inexact.bearable) {
          throw noTemporaryTables;
        }
        return new MergedQuery(call, read, false).run();
      }
    }
  }

  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    return switch (method.getName()) {
      case "getResultSet" -> unread;
      case "getUpdateCount" -> -1;
      case "getLargeUpdateCount" -> -1L;
      case "getMoreResults" -> {
        unread = null;
        yield false;
      }
      default -> RoutedStatement.noResult(method);
    };
  }

  @Override
  public void release() throws SQLException {
    if (result != null) {
      result.close();
    }
  }
}

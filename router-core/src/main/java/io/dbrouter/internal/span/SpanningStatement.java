package io.dbrouter.internal.span;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.jdbc.LogicalConnection;
import io.dbrouter.internal.jdbc.Proxies;
import io.dbrouter.internal.sql.SpanPlan;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks to MyBatis like one prepared statement. It only notes what is set on it, and on execution
 * runs a physical statement on each shard.
 */
public final class SpanningStatement implements Proxies.Handler {
  private final Spanner spanner;
  private final LogicalConnection connection;
  private final Method preparation;
  private final Object[] options;
  private final List<SpanWrite.Cut> batch = new ArrayList<>();
  private Spanner.@Nullable Call call;
  private Parameters parameters = new Parameters();
  private boolean streamed;
  private int timeout;
  private boolean closed;

  private @Nullable Execution execution;
  private @Nullable SpanWrite write;
  private @Nullable ResultSet result;
  private int count = -1;

  private SpanningStatement(
      Spanner spanner, LogicalConnection connection, Method preparation, Object[] options) {
    this.spanner = spanner;
    this.connection = connection;
    this.preparation = preparation;
    this.options = options;
  }

  /** A connection that can do nothing but prepare such statements. */
  public static Connection preparer(Spanner spanner, LogicalConnection connection) {
    return Proxies.of(
        Connection.class,
        (method, args) ->
            Proxies.of(
                PreparedStatement.class, new SpanningStatement(spanner, connection, method, args)));
  }

  /** Says which call the parameters that follow belong to. A kept statement serves several. */
  public void begin(Spanner.Call next) {
    call = next;
    parameters = new Parameters();
  }

  /** Says whether the caller will take the rows one by one. */
  public void setStreamed(boolean streamed) {
    this.streamed = streamed;
  }

  /**
   * The present run, which a cursor must end itself: by then a kept statement may be in a later
   * one.
   */
  public Execution execution() {
    return requireNonNull(execution);
  }

  /** Gives the connections back. */
  public void finish() throws SQLException {
    Execution open = execution;
    execution = null;
    result = null;
    write = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public @Nullable Object handle(Method method, Object[] args) throws SQLException {
    switch (method.getName()) {
      case "execute" -> {
        return execute();
      }
      case "executeBatch" -> {
        return write(List.copyOf(batch));
      }
      case "addBatch" -> batch.add(cut());
      case "getResultSet" -> {
        return result;
      }
      case "getUpdateCount" -> {
        return count;
      }
      case "getGeneratedKeys" -> {
        return requireNonNull(write).generatedKeys(requireNonNull(execution));
      }
      case "getMoreResults" -> {
        count = -1;
        return false;
      }
      case "getConnection" -> {
        return connection;
      }
      case "setQueryTimeout" -> timeout = (Integer) args[0];
      case "getQueryTimeout" -> {
        return timeout;
      }
      case "setFetchSize", "closeOnCompletion" -> {} // the merge decides both
      case "unwrap" -> {
        return args[0] == SpanningStatement.class ? this : unsupported(method);
      }
      case "isClosed" -> {
        return closed;
      }
      case "close" -> {
        closed = true;
        finish();
      }
      default -> {
        if (!method.getName().startsWith("set") || args.length < 2) {
          return unsupported(method);
        }
        parameters.record(method, args);
      }
    }
    return null;
  }

  private static Object unsupported(Method method) throws SQLException {
    throw new SQLFeatureNotSupportedException(
        method.getName() + " is not supported on a statement that spans shards.");
  }

  private SpanWrite.Cut cut() throws SQLException {
    Spanner.Call current = requireNonNull(call);
    return new SpanWrite.Cut(current, spanner.parts(current, spanner.plan(current), parameters));
  }

  private boolean execute() throws SQLException {
    Spanner.Call current = requireNonNull(call);
    SpanPlan plan = spanner.plan(current);
    List<Part> parts = spanner.parts(current, plan, parameters);
    if (plan.merge() == null) {
      count = write(List.of(new SpanWrite.Cut(current, parts)))[0];
      return false;
    }
    SpanQuery query = new SpanQuery(spanner, current, plan.merge(), parts, streamed);
    Execution own = open(parts, false, query.needsTransaction());
    result = query.run(own, own::close);
    count = -1;
    return true;
  }

  private int[] write(List<SpanWrite.Cut> cuts) throws SQLException {
    batch.clear();
    SpanWrite next = new SpanWrite(spanner, cuts);
    int[] counts = next.run(open(next.parts(), true, true));
    write = next;
    return counts;
  }

  private Execution open(List<Part> parts, boolean writes, boolean atomic) throws SQLException {
    finish();
    execution =
        new Execution(
            connection,
            parts,
            writes,
            atomic,
            (physical, sql, scrolls) -> {
              Object[] own = options.clone();
              own[0] = sql;
              // A write keeps MyBatis's options, which may ask for generated keys.
              PreparedStatement statement =
                  writes
                      ? (PreparedStatement)
                          requireNonNull(Proxies.forward(physical, preparation, own))
                      : physical.prepareStatement(
                          sql,
                          scrolls ? ResultSet.TYPE_SCROLL_INSENSITIVE : ResultSet.TYPE_FORWARD_ONLY,
                          ResultSet.CONCUR_READ_ONLY);
              if (timeout > 0) {
                statement.setQueryTimeout(timeout);
              }
              return statement;
            });
    return execution;
  }
}

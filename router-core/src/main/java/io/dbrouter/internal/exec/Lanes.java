package io.dbrouter.internal.exec;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs the queries of different databases side by side, and those of one database in turn. */
final class Lanes {
  private static final int MOST_PER_CALL = 8;
  private static final int MOST_THREADS = 32;

  /** It needs no shutdown, since idle threads end. When all are busy, the caller does the work. */
  private static final java.util.concurrent.Executor THREADS =
      new ThreadPoolExecutor(
          0,
          MOST_THREADS,
          10,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          task -> {
            Thread thread = new Thread(task, "db-router-shards");
            thread.setDaemon(true);
            return thread;
          },
          new ThreadPoolExecutor.CallerRunsPolicy());

  private Lanes() {}

  /** Returns only when no query runs any more, since their connections are then given back. */
  static void run(Collection<List<ShardQuery>> byDatabase) throws SQLException {
    Queue<List<ShardQuery>> waiting = new ConcurrentLinkedQueue<>(byDatabase);
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Runnable lane =
        () -> {
          try {
            for (List<ShardQuery> queries; (queries = waiting.poll()) != null; ) {
              for (int i = 0; i < queries.size() && failure.get() == null; i++) {
                queries.get(i).rows();
              }
            }
          } catch (SQLException | RuntimeException | Error e) {
            failure.compareAndSet(null, e);
          }
        };
    List<CompletableFuture<Void>> others =
        IntStream.range(1, Math.min(byDatabase.size(), MOST_PER_CALL))
            .mapToObj(i -> CompletableFuture.runAsync(lane, THREADS))
            .toList();
    lane.run();
    others.forEach(CompletableFuture::join);
    Throwable first = failure.get();
    if (first instanceof SQLException e) {
      throw e;
    } else if (first instanceof RuntimeException e) {
      throw e;
    } else if (first instanceof Error e) {
      throw e;
    }
  }
}

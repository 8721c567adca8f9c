package io.dbrouter.cli.support;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;

/** Does something for several databases at once, so that the time is that of the slowest. */
public final class Parallel {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "db-router-parallel");
            thread.setDaemon(true);
            return thread;
          });

  private Parallel() {}

  /** Waits for all, also if one fails. */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    List<CompletableFuture<R>> results =
        items.stream()
            .map(item -> CompletableFuture.supplyAsync(() -> work.apply(item), THREADS))
            .toList();
    try {
      CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
    return results.stream().map(CompletableFuture::join).toList();
  }

  public static <T> void each(List<T> items, Consumer<T> work) {
    map(
        items,
        item -> {
          work.accept(item);
          return item;
        });
  }
}

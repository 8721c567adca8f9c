package io.dbrouter.spring;

import io.dbrouter.ShardRouter;
import org.springframework.core.task.TaskDecorator;

/**
 * Runs each task under the route of the thread that submitted it. Declare it as a bean for Boot's
 * own executor, or set it on yours.
 */
public final class RouteTaskDecorator implements TaskDecorator {
  private final ShardRouter router;

  /** Creates a decorator that carries this router's routes. */
  public RouteTaskDecorator(ShardRouter router) {
    this.router = router;
  }

  @Override
  public Runnable decorate(Runnable task) {
    return router.carry(task);
  }
}

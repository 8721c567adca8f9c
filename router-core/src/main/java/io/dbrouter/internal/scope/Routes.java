package io.dbrouter.internal.scope;

import io.dbrouter.RoutingException;
import io.dbrouter.ShardRouter;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.placement.Placement;
import java.lang.reflect.Method;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps each thread's stack of routes. */
public final class Routes {
  private static final ShardRouter.Scope UNCHANGED = () -> {};

  private final ThreadLocal<@Nullable Frame> innermost;
  private final Placement placement;

  public Routes(Placement placement) {
    this.placement = placement;
    this.innermost = new ThreadLocal<>(); // not static: two routers in one JVM keep apart
  }

  public Route current() {
    Frame frame = innermost.get();
    return frame == null ? Route.NONE : frame.route;
  }

  /**
   * The route that another statement may take over. One that spans shards is its statement's alone.
   */
  public Route enclosing() {
    Route route = current();
    return route.spans() ? Route.NONE : route;
  }

  public Route toKey(String key, @Nullable Method origin) {
    int slot = placement.slot(key);
    return new Route(
        placement.layout().database(slot), placement.layout().table(slot), key, origin);
  }

  public ShardRouter.Scope enter(Route route) {
    Frame frame = new Frame(route, innermost.get());
    innermost.set(frame);
    return frame;
  }

  /** For the plugin, whose route the aspect has usually set already. */
  @SuppressWarnings("ReferenceEquality") // only a shortcut
  public ShardRouter.Scope ensure(Route route) {
    return current() == route ? UNCHANGED : enter(route);
  }

  public <T extends @Nullable Object> T call(Route route, Supplier<T> work) {
    try (var unused = enter(route)) {
      return work.get();
    } catch (RuntimeException e) {
      throw Refusal.unwrap(e);
    }
  }

  private final class Frame implements ShardRouter.Scope {
    private final Route route;
    private final @Nullable Frame outer;
    private final Thread owner = Thread.currentThread();

    Frame(Route route, @Nullable Frame outer) {
      this.route = route;
      this.outer = outer;
    }

    @Override
    public void close() {
      if (!owner.equals(Thread.currentThread())) {
        throw new RoutingException(
            "A route was opened on the thread "
                + owner.getName()
                + " and closed on another."
                + " Close it where it was opened, and use ShardRouter.carry to pass a route on.");
      }
      // A frame that is no longer on the stack must not bring its outer route back.
      for (Frame frame = innermost.get(); frame != null; frame = frame.outer) {
        if (frame == this) {
          innermost.set(outer);
          return;
        }
      }
    }
  }
}

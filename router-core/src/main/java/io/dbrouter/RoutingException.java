package io.dbrouter;

import org.jspecify.annotations.Nullable;

/** The root of the router's errors. The message names the cause and the remedy. */
public class RoutingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates an error with no cause. */
  public RoutingException(String message) {
    super(message);
  }

  /** Creates an error that another one led to. */
  public RoutingException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

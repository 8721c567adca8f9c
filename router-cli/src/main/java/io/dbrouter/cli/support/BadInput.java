package io.dbrouter.cli.support;

/** Ends a command with status 2. The message names the cause and the remedy. */
public final class BadInput extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BadInput(String message) {
    super(message);
  }

  public BadInput(String message, Throwable cause) {
    super(message, cause);
  }
}

package io.dbrouter.cli.support;

/** Ends a command with status 1: the input is in order, but the databases are not. */
public final class Finding extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Finding(String message) {
    super(message);
  }
}

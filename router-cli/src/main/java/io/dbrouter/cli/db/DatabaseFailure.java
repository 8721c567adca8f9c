package io.dbrouter.cli.db;

/** A database's error, with the database's name. */
public final class DatabaseFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  DatabaseFailure(String message) {
    super(message);
  }
}

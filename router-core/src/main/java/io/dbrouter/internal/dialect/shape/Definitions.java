package io.dbrouter.internal.dialect.shape;

import io.dbrouter.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** What one product's catalog tells of its tables and of the things that they need. */
public sealed interface Definitions permits MySqlDefinitions, PostgresDefinitions, H2Definitions {
  static Definitions of(Dialect dialect) {
    return switch (dialect) {
      case MYSQL -> new MySqlDefinitions();
      case POSTGRESQL -> new PostgresDefinitions();
      case H2 -> new H2Definitions();
    };
  }

  /**
   * Makes a table with the model's columns, indexes, constraints and triggers, and with a counter
   * of its own. It shows under its name only when it is whole. Both connections commit by
   * themselves, and may be the same.
   */
  void copy(Connection model, Connection target, Renaming names) throws SQLException;

  /** What creates the types, sequences and functions that belong to no table, oldest first. */
  List<String> sharedObjects(Connection connection) throws SQLException;

  /** A query for the name of each index, constraint, trigger and sequence, with its table's. */
  String ownedNames();

  /** The same, with the indexes whose names need to be unique only within their table. */
  default String parts() {
    return ownedNames();
  }

  /** A query for the name of each function and procedure, with its body. */
  String routines();
}

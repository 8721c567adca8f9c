package io.dbrouter.internal.sql;

import io.dbrouter.internal.error.Misconfiguration;
import java.nio.charset.StandardCharsets;

/** The kinds of database whose SQL the router can read. */
public enum Dialect {
  MYSQL(64),
  POSTGRESQL(63),
  H2(256);

  private final int longestName;

  Dialect(int longestName) {
    this.longestName = longestName;
  }

  /** The dialect of the product that a driver's metadata names. */
  public static Dialect ofProduct(String product) {
    return switch (product) {
      case "MySQL", "MariaDB" -> MYSQL;
      case "PostgreSQL" -> POSTGRESQL;
      case "H2" -> H2;
      default ->
          throw new Misconfiguration(
              "db-router.datasources leads to " + product + ", whose SQL the router cannot read.",
              "Use MySQL, PostgreSQL or H2.");
    };
  }

  /** A name as SQL spells it, whatever is in it. */
  public String quote(String name) {
    String quote = this == MYSQL ? "`" : "\"";
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Whether the database would keep this name whole. PostgreSQL cuts a longer one silently. */
  public boolean fits(String name) {
    return (this == POSTGRESQL ? name.getBytes(StandardCharsets.UTF_8).length : name.length())
        <= longestName;
  }
}

package io.dbrouter.internal.engine;

import io.dbrouter.internal.error.Misconfiguration;
import java.util.Objects;
import org.apache.ibatis.mapping.MappedStatement;

/** Stops start-up on a MyBatis that would fail only at the first call. */
final class MyBatisVersion {
  private static final String LEAST = "3.5.12";

  private MyBatisVersion() {}

  /** Looks for a method that came with that version, since a repackaged jar may state none. */
  static void check() {
    try {
      MappedStatement.class.getMethod("isDirtySelect");
    } catch (NoSuchMethodException e) {
      throw new Misconfiguration(
          "db-router needs MyBatis "
              + LEAST
              + " or later, but the application has "
              + Objects.requireNonNullElse(
                  MappedStatement.class.getPackage().getImplementationVersion(), "an older one")
              + ".",
          "Declare org.mybatis:mybatis in version " + LEAST + " or later in your build.");
    }
  }
}

package io.dbrouter;

/**
 * Decides where a key's rows live. The router finds one by its name, as a Spring bean or through
 * {@link java.util.ServiceLoader}.
 *
 * <p>An implementation must be thread-safe, and must give the same answer for ever: a changed
 * answer strands stored rows.
 */
public interface HashStrategy {
  /** The name that {@code db-router.hash} selects it by. It must not be a built-in hash's name. */
  String name();

  /**
   * Places a key.
   *
   * @param key the key as text, never empty
   * @return a slot from 0 to {@code dbCount * tbCount - 1}, which stands for database {@code slot /
   *     tbCount + 1} and table {@code slot % tbCount}
   */
  int slot(String key, int dbCount, int tbCount);
}

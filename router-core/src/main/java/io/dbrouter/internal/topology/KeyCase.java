package io.dbrouter.internal.topology;

import java.util.Locale;

/** Whether letter case tells two keys apart. */
public enum KeyCase {
  EXACT,
  LOWER;

  public String apply(String text) {
    return this == LOWER ? text.toLowerCase(Locale.ROOT) : text;
  }
}

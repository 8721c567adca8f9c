package io.dbrouter.internal.sql;

/** A text with the places where a table suffix goes. Every other character stays as it is. */
public final class Template {
  private final String sql;
  private final int[] offsets;
  private final String head;
  private final String tail;

  Template(String sql, int[] offsets) {
    this.sql = sql;
    this.offsets = offsets;
    this.head = offsets.length == 1 ? sql.substring(0, offsets[0]) : "";
    this.tail = offsets.length == 1 ? sql.substring(offsets[0]) : "";
  }

  public boolean takesSuffix() {
    return offsets.length > 0;
  }

  public String logical() {
    return sql;
  }

  public String with(String suffix) {
    if (offsets.length == 0) {
      return sql;
    }
    if (offsets.length == 1) {
      return head + suffix + tail; // the usual case, in one allocation
    }
    StringBuilder result = new StringBuilder(sql.length() + offsets.length * suffix.length());
    int copied = 0;
    for (int offset : offsets) {
      result.append(sql, copied, offset).append(suffix);
      copied = offset;
    }
    return result.append(sql, copied, sql.length()).toString();
  }

  long bytes() {
    return 2L * (sql.length() + head.length() + tail.length()) + 4L * offsets.length;
  }
}

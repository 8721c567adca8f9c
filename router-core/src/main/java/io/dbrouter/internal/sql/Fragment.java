package io.dbrouter.internal.sql;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQL that is put together from pieces of a statement. */
public final class Fragment {
  private final String text;
  private final int @Nullable [] parameters;

  private Fragment(String text, int @Nullable [] parameters) {
    this.text = text;
    this.parameters = parameters;
  }

  /** A text that takes all of the caller's parameters, in their order. */
  public static Fragment whole(String text) {
    return new Fragment(text, null);
  }

  /** A text that takes some of them, from the first on. */
  public static Fragment of(String text, int first, int count) {
    return new Fragment(text, IntStream.range(first, first + count).toArray());
  }

  public String text() {
    return text;
  }

  /** For each question mark, the caller's position of its value; null for all, in their order. */
  public int @Nullable [] parameters() {
    return parameters;
  }

  /** Collects the pieces. */
  public static final class Builder {
    private final StringBuilder text = new StringBuilder();
    private final IntStream.Builder parameters = IntStream.builder();

    public Builder add(String more) {
      text.append(more);
      return this;
    }

    public Builder add(Fragment more) {
      text.append(more.text);
      Arrays.stream(requireNonNull(more.parameters)).forEach(parameters);
      return this;
    }

    void add(String source, int from, int to) {
      text.append(source, from, to);
    }

    void addParameter(int position) {
      parameters.add(position);
    }

    public Fragment build() {
      return new Fragment(text.toString(), parameters.build().toArray());
    }
  }
}

package io.dbrouter.internal.plan;

import static java.util.stream.Collectors.joining;

import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL and H2 label a column that has no alias with its text, and so with physical names. */
final class Labels {
  private Labels() {}

  /** What takes the suffixes out of a label again; null if no label can hold one. */
  static @Nullable UnaryOperator<String> of(Analysis analysis, Function<TableUse, String> suffix) {
    if (!analysis.labelsHoldNames()) {
      return null;
    }
    Pattern suffixes =
        Pattern.compile(
            analysis.sharded().stream()
                .filter(TableUse::takesSuffix)
                .map(
                    use ->
                        "(?<="
                            + Pattern.quote(use.table().name())
                            + ")"
                            + Pattern.quote(suffix.apply(use)))
                .distinct()
                .collect(joining("|")),
            Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
    return label -> suffixes.matcher(label).replaceAll("");
  }
}

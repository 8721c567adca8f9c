package io.dbrouter.internal.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;

/**
 * SQL that is put together from pieces of a statement.
 *
 * @param parameters for each of its question marks, the position in that statement, counted from 0
 */
public record Fragment(String text, List<Integer> parameters) {
  static Fragment of(String text) {
    return new Fragment(text, List.of());
  }

  static Fragment of(Tokens tokens, int from, int to) {
    return from >= to
        ? of("")
        : new Fragment(
            tokens.text(from, to),
            IntStream.range(from, to)
                .filter(i -> tokens.kind(i) == Tokens.Kind.PARAMETER)
                .mapToObj(tokens::parameter)
                .toList());
  }

  public static Fragment join(String separator, List<Fragment> pieces) {
    return new Fragment(
        pieces.stream().map(Fragment::text).collect(joining(separator)),
        pieces.stream().flatMap(piece -> piece.parameters.stream()).toList());
  }

  public Fragment within(String before, String after) {
    return new Fragment(before + text + after, parameters);
  }
}

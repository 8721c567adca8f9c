package io.dbrouter.internal.schema;

import io.dbrouter.internal.topology.LogicalTable;
import io.dbrouter.internal.topology.Topology;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds listed tables in text that the router does not parse, such as the body of a function. */
public final class Mentions {
  private static final String NAME = "([\\p{L}\\p{N}_$]+)";
  private static final Pattern ANY_WORD = Pattern.compile(NAME);
  private static final Pattern AS_TABLE =
      Pattern.compile(
          "(?i)(?:\\b(?:FROM|JOIN|INTO|UPDATE|TABLE|TRUNCATE|ONLY|EXISTS|USING)\\b|,)(?=[\\s(\"`]*+(?:[\\w\"`]++\\.[\"`]?)?"
              + NAME
              + ")");

  private Mentions() {}

  /** Those that it names where a table can stand, by a logical name or a physical one. */
  public static List<LogicalTable> asTables(String text, Topology topology) {
    return find(AS_TABLE, text, topology);
  }

  /** Those whose names it has anywhere, as SQL that is put together may. */
  public static List<LogicalTable> anywhere(String text, Topology topology) {
    return find(ANY_WORD, text, topology);
  }

  private static List<LogicalTable> find(Pattern pattern, String text, Topology topology) {
    return topology.listsNone()
        ? List.of()
        : pattern
            .matcher(text)
            .results()
            .map(match -> match.group(1))
            .distinct()
            .flatMap(name -> Stream.of(topology.find(name), topology.findByPhysicalName(name)))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
  }
}

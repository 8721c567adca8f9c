package io.dbrouter.cli.schema;

import io.dbrouter.cli.support.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sentences for a report. Of each kind only the first few are kept, since 4,096 tables may share a
 * fault.
 */
public final class Remarks {
  private static final int SHOWN = 10;

  private final Map<String, List<String>> shown = new LinkedHashMap<>();
  private final Map<String, Long> counts = new HashMap<>();

  public void add(String sentence) {
    add(sentence, sentence);
  }

  public void add(String kind, String sentence) {
    List<String> ofKind = shown.computeIfAbsent(kind, unused -> new ArrayList<>());
    if (!ofKind.contains(sentence) && counts.merge(kind, 1L, Long::sum) <= SHOWN) {
      ofKind.add(sentence);
    }
  }

  public boolean isEmpty() {
    return shown.isEmpty();
  }

  public void print(String label, PrintWriter out) {
    shown.forEach(
        (kind, sentences) -> {
          sentences.forEach(sentence -> out.println(label + ": " + Text.printable(sentence)));
          long more = counts.getOrDefault(kind, 0L) - sentences.size();
          if (more > 0) {
            out.println(label + ": ... and " + Text.count(more) + " more like it.");
          }
        });
  }
}

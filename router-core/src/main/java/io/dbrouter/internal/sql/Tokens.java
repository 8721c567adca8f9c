package io.dbrouter.internal.sql;

import io.dbrouter.internal.error.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A statement's tokens, without its comments. An index out of range reads as an empty token. */
final class Tokens {
  enum Kind {
    WORD,
    QUOTED,
    STRING,
    NUMBER,
    PARAMETER,
    OPEN,
    CLOSE,
    SYMBOL,
    END
  }

  private static final int EXCERPT = 40;

  final String sql;
  final Dialect dialect;

  private Kind[] kinds = new Kind[32];
  private String[] words = new String[32];
  private int[] starts = new int[32];
  private int[] ends = new int[32];

  /** An opening bracket's partner, or a parameter's position. */
  private int[] links = new int[32];

  /** Where a comment that MySQL runs opens, by the token that follows. */
  private final Map<Integer, Integer> codeComments = new HashMap<>();

  private int size;
  private int parameters;

  Tokens(String sql, Dialect dialect) {
    this.sql = sql;
    this.dialect = dialect;
  }

  int add(Kind kind, String word, int start, int end) {
    if (size == kinds.length) {
      kinds = Arrays.copyOf(kinds, size * 2);
      words = Arrays.copyOf(words, size * 2);
      starts = Arrays.copyOf(starts, size * 2);
      ends = Arrays.copyOf(ends, size * 2);
      links = Arrays.copyOf(links, size * 2);
    }
    kinds[size] = kind;
    // On either side of a dot, no word is a keyword.
    words[size] = kind == Kind.WORD && is(size - 1, ".") ? "" : word;
    if (word.equals(".") && kind(size - 1) == Kind.WORD) {
      words[size - 1] = "";
    }
    starts[size] = start;
    ends[size] = end;
    links[size] = kind == Kind.PARAMETER ? parameters++ : 0;
    return size++;
  }

  void pair(int open, int close) {
    links[open] = close;
  }

  void openCodeComment(int offset) {
    codeComments.putIfAbsent(size, offset);
  }

  boolean hasCodeComment() {
    return !codeComments.isEmpty();
  }

  int size() {
    return size;
  }

  int parameterCount() {
    return parameters;
  }

  Kind kind(int i) {
    return i >= 0 && i < size ? kinds[i] : Kind.END;
  }

  /** A possible keyword in upper case, or a symbol; empty for any other token. */
  String word(int i) {
    return i >= 0 && i < size ? words[i] : "";
  }

  boolean is(int i, String word) {
    return word(i).equals(word);
  }

  /** Whether these words follow each other from {@code i} on. */
  boolean are(int i, String... sequence) {
    for (int k = 0; k < sequence.length; k++) {
      if (!is(i + k, sequence[k])) {
        return false;
      }
    }
    return true;
  }

  boolean isAny(int i, Set<String> choices) {
    return choices.contains(word(i));
  }

  /** The index after the sequence if it stands at {@code i}, else {@code i}. */
  int skip(int i, String... sequence) {
    return are(i, sequence) ? i + sequence.length : i;
  }

  int skipAll(int i, Set<String> choices) {
    int at = i;
    while (isAny(at, choices)) {
      at++;
    }
    return at;
  }

  boolean isOpen(int i) {
    return kind(i) == Kind.OPEN;
  }

  int close(int open) {
    return links[open];
  }

  /** The next token at the same depth. */
  int next(int i) {
    return isOpen(i) ? links[i] + 1 : i + 1;
  }

  /** The position of a parameter, counted from 0. */
  int parameter(int i) {
    return links[i];
  }

  boolean isName(int i) {
    return kind(i) == Kind.WORD || kind(i) == Kind.QUOTED;
  }

  /** The last name of a chain such as {@code public.invoice}. */
  int lastName(int first) {
    int last = first;
    while (is(last + 1, ".") && isName(last + 2)) {
      last += 2;
    }
    return last;
  }

  /** A name without its quotes. */
  String name(int i) {
    return kind(i) == Kind.QUOTED ? sql.substring(starts[i] + 1, ends[i] - 1) : text(i, i + 1);
  }

  String foldedName(int i) {
    return name(i).toLowerCase(Locale.ROOT);
  }

  /** Where a suffix goes: at the end of the name, inside its quotes. */
  int nameEnd(int i) {
    return kind(i) == Kind.QUOTED ? ends[i] - 1 : ends[i];
  }

  int start(int i) {
    return i < size ? starts[i] : sql.length();
  }

  /** Where to cut so that a comment that MySQL runs keeps its opening. */
  int startWithCodeComment(int i) {
    return codeComments.getOrDefault(i, start(i));
  }

  int end(int i) {
    return ends[i];
  }

  String text(int from, int to) {
    return sql.substring(starts[from], ends[to - 1]);
  }

  /** The parts of a range between its separators, at the range's own depth. */
  List<Span> split(int from, int to, String separator) {
    List<Span> parts = new ArrayList<>();
    int start = from;
    for (int i = from; i < to; i = next(i)) {
      if (is(i, separator)) {
        parts.add(new Span(start, i));
        start = i + 1;
      }
    }
    parts.add(new Span(start, to));
    return parts;
  }

  /** The comma-separated items between a bracket and its partner. */
  List<Span> items(int open) {
    return split(open + 1, close(open), ",");
  }

  Refusal unclear(int token, String problem) {
    return unclearAt(start(token), problem);
  }

  Refusal unclearAt(int offset, String problem) {
    return new Refusal(
        Refusal.Reason.UNCLEAR_SQL,
        "The router cannot be sure of this SQL: "
            + problem
            + ", "
            + place(offset)
            + ". Correct or simplify it there.");
  }

  /** The line and the text at an offset, fit for a log. */
  String place(int offset) {
    long line = 1 + sql.chars().limit(offset).filter(c -> c == '\n').count();
    int from = offset < sql.length() ? offset : Math.max(0, offset - EXCERPT);
    return "in line " + line + (from < offset ? " after " : " at ") + excerpt(from);
  }

  String excerpt(int offset) {
    String text = sql.substring(offset, Math.min(sql.length(), offset + EXCERPT));
    return '"' + text.replaceAll("[\\s\\p{Cntrl}]+", " ") + '"';
  }

  /** The tokens from one index up to, and not including, another. */
  record Span(int from, int to) {
    int length() {
      return to - from;
    }
  }
}

package io.dbrouter.internal.schema;

import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.plan.Analysis;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Sentence;
import io.dbrouter.internal.sql.Source;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Syntax;
import io.dbrouter.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a DDL script.
 *
 * @param place where it stands in the script, for messages
 * @param subject the table that it is about, or null if there is none
 * @param ownedNames the names that it gives to indexes and constraints across the schema
 */
public record DdlStatement(
    String place, Kind kind, @Nullable String subject, List<String> ownedNames, Analysis analysis) {

  /** What running a statement a second time would do. */
  public enum Kind {
    CREATES_TABLE,
    /** Adds one named thing, so a second run fails as a duplicate or changes nothing. */
    ADDS_NAMED,
    /** Adds several things, or an index or a constraint without a name. */
    ADDS_UNNAMED,
    OTHER
  }

  private static final Set<String> NAMED_OBJECTS =
      Set.of("SEQUENCE", "TYPE", "DOMAIN", "EXTENSION", "SCHEMA");
  private static final Set<String> CONSTRAINT_KINDS =
      Set.of("UNIQUE", "FOREIGN", "CHECK", "EXCLUDE");
  private static final Set<String> INDEX_WORDS =
      Set.of("UNIQUE", "FULLTEXT", "SPATIAL", "INDEX", "KEY");

  public static List<DdlStatement> parse(String script, Dialect dialect, Topology topology) {
    // Read whole first, so that a refusal counts its lines from the top of the script.
    Syntax syntax = Analysis.of(script, dialect, topology).syntax();
    Tokens tokens = syntax.tokens();
    List<DdlStatement> statements = new ArrayList<>();
    int line = 1;
    int counted = 0;
    for (Sentence sentence : syntax.statements()) {
      int start = tokens.start(sentence.span().from());
      line += (int) script.substring(counted, start).chars().filter(c -> c == '\n').count();
      counted = start;
      Source.Named subject = sentence.subject();
      statements.add(
          new DdlStatement(
              "line " + line + " (" + tokens.excerpt(start) + ")",
              kind(tokens, sentence.span(), subject == null ? -1 : subject.first()),
              subject == null ? null : tokens.name(subject.name()),
              sentence.ownedNames().stream().map(tokens::name).toList(),
              Analysis.of(syntax.text(sentence), dialect, topology)));
    }
    return statements;
  }

  private static Kind kind(Tokens tokens, Span span, int subject) {
    int object = Sentence.kindOfObject(tokens, span.from());
    return switch (tokens.word(span.from()) + " " + tokens.word(object)) {
      case "CREATE TABLE" -> Kind.CREATES_TABLE;
      case "CREATE INDEX" ->
          tokens.is(tokens.skip(object + 1, "CONCURRENTLY"), "ON")
              ? Kind.ADDS_UNNAMED
              : Kind.ADDS_NAMED;
      case "ALTER TABLE" -> alteration(tokens, tokens.lastName(subject) + 1, span.to());
      case "COMMENT ON" -> subject < 0 ? Kind.OTHER : Kind.ADDS_NAMED;
      default ->
          tokens.is(span.from(), "CREATE") && tokens.isAny(object, NAMED_OBJECTS)
              ? Kind.ADDS_NAMED
              : Kind.OTHER;
    };
  }

  private static Kind alteration(Tokens tokens, int from, int to) {
    List<Span> actions = new ArrayList<>();
    tokens.parts(new Span(Math.min(from, to), to), ",").forEach(actions::add);
    if (!actions.stream().allMatch(action -> tokens.is(action.from(), "ADD"))) {
      return Kind.OTHER;
    }
    int what = tokens.skip(from + 1, "CONSTRAINT");
    int name = tokens.skipAll(what, INDEX_WORDS);
    boolean unnamed =
        tokens.isOpen(name)
            || tokens.is(name, "USING")
            || tokens.are(name - 1, "UNIQUE", "NULLS")
            || (name == what && tokens.isAny(what, CONSTRAINT_KINDS));
    return actions.size() > 1 || unnamed ? Kind.ADDS_UNNAMED : Kind.ADDS_NAMED;
  }
}

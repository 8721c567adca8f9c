package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.sql.Tokens.Span;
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

  public static List<DdlStatement> parse(String script, Dialect dialect, Tables tables) {
    Tokens tokens = Tokenizer.tokenize(script, dialect);
    List<DdlStatement> statements = new ArrayList<>();
    Findings findings = new Findings(tokens, tables);
    int line = 1;
    int counted = 0;
    for (Span span : tokens.split(0, tokens.size(), ";")) {
      if (span.length() > 0) {
        line +=
            (int)
                script
                    .substring(counted, tokens.start(span.from()))
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
        counted = tokens.start(span.from());
        statements.add(of(findings, span, line));
      }
    }
    return statements;
  }

  private static DdlStatement of(Findings script, Span span, int line) {
    Tokens tokens = script.tokens;
    // Read in place first, so that a refusal counts its lines from the top of the script.
    new StatementScanner(script, span).scan();
    DdlScanner scanner = new DdlScanner(script, span);
    int subject = scanner.scan() ? scanner.subject() : -1;
    // Up to the semicolon, since a last comment may be one that MySQL runs.
    String sql =
        tokens
            .sql
            .substring(tokens.startWithCodeComment(span.from()), tokens.start(span.to()))
            .strip();
    Kind kind = kind(tokens, span, subject);
    return new DdlStatement(
        "line " + line + " (" + tokens.excerpt(tokens.start(span.from())) + ")",
        kind,
        subject < 0 ? null : tokens.name(scanner.subjectName()),
        scanner.ownedNames().stream().map(tokens::name).toList(),
        Analysis.of(sql, tokens.dialect, script.tables));
  }

  private static Kind kind(Tokens tokens, Span span, int subject) {
    int object = DdlScanner.kindOfObject(tokens, span.from());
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
    List<Span> actions = tokens.split(from, to, ",");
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

package io.dbrouter.internal.sql;

import io.dbrouter.internal.dialect.Notation;
import io.dbrouter.internal.dialect.Trait;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tables in DDL, and the names of their indexes and constraints. Such a name takes its
 * table's suffix wherever the database wants it unique across tables.
 */
final class DdlParser {
  private static final Set<String> CONSTRAINT_KINDS =
      Set.of("PRIMARY", "UNIQUE", "FOREIGN", "CHECK");
  private static final Set<String> BEFORE_INLINE_INDEX = Set.of("(", ",", "ADD", "UNIQUE");
  private static final Set<String> SIZED_TYPES = Set.of("VARCHAR", "CHAR", "ENUM");

  private final Findings findings;
  private final Tokens tokens;
  private final Span statement;
  private final List<Integer> ownedNames = new ArrayList<>();
  private Source.@Nullable Named subject;

  DdlParser(Findings findings, Span statement) {
    this.findings = findings;
    this.tokens = findings.tokens;
    this.statement = statement;
  }

  Sentence parse() {
    int kind = Sentence.kindOfObject(tokens, statement.from());
    int name = skipConditions(kind + 1);
    switch (tokens.word(statement.from()) + " " + tokens.word(kind)) {
      case "CREATE TABLE", "ALTER TABLE" -> definition(subject(name));
      case "DROP TABLE" ->
          tokens
              .parts(new Span(Math.min(name, statement.to()), statement.to()), ",")
              .forEach(item -> subject(item.from()));
      case "CREATE INDEX", "DROP INDEX" -> index(name);
      case "COMMENT ON" -> comment(kind + 1);
      default -> {}
    }
    Source.Named table = subject;
    if (table == null) {
      return Sentence.of(statement, Sentence.Kind.UNKNOWN, null);
    }
    ownedNames.forEach(owned -> findings.mention(owned, table));
    return new Sentence(statement, Sentence.Kind.DEFINITION, null, table, ownedNames);
  }

  private int subject(int name) {
    return subject(name, tokens.lastName(name));
  }

  private int subject(int first, int last) {
    subject = findings.table(new Span(first, last + 1), last, -1, false);
    return last + 1;
  }

  private int skipConditions(int from) {
    int i = tokens.skip(tokens.skip(from, "CONCURRENTLY"), "IF", "NOT", "EXISTS");
    return tokens.skip(tokens.skip(i, "IF", "EXISTS"), "ONLY");
  }

  private void index(int name) {
    for (int i = name; i < statement.to(); i = tokens.next(i)) {
      if (tokens.is(i, "ON")) {
        if (i > name) {
          indexName(name);
        }
        subject(skipConditions(i + 1));
        return;
      }
    }
  }

  /** MySQL keeps index names per table, and index hints rely on them. */
  private void indexName(int name) {
    if (!tokens.dialect().has(Trait.INDEX_NAMES_PER_TABLE)) {
      ownedName(name);
    }
  }

  private void ownedName(int name) {
    if (tokens.isName(name) && name < statement.to()) {
      ownedNames.add(tokens.lastName(name));
    }
  }

  private void comment(int kind) {
    int name = kind + 1;
    int last = tokens.lastName(name);
    if (tokens.is(kind, "TABLE")) {
      subject(name);
    } else if (tokens.is(kind, "COLUMN") && last > name) {
      subject(name, last - 2);
    } else if (tokens.is(kind, "CONSTRAINT") && tokens.is(last + 1, "ON")) {
      ownedName(name);
      subject(last + 2);
    }
  }

  private void definition(int from) {
    for (int i = from; i < statement.to(); i++) {
      int name = skipConditions(i + 1);
      switch (tokens.word(i)) {
        case "REFERENCES" -> findings.table(i + 1);
        case "LIKE" -> {
          if (i == from || (tokens.isName(i + 1) && (i == from + 1 || tokens.is(i - 1, ",")))) {
            findings.table(i + 1);
          }
        }
        case "CONSTRAINT" -> {
          if (tokens.is(name + 1, "UNIQUE") || tokens.is(name + 1, "PRIMARY")) {
            indexName(name);
          } else if (!tokens.isAny(name, CONSTRAINT_KINDS)) {
            ownedName(name);
          }
        }
        case "CHECK" -> ownedName(tokens.is(i - 1, "DROP") ? name : -1);
        case "KEY", "INDEX", "UNIQUE" -> {
          if (tokens.are(i - 2, "DROP", "FOREIGN")) {
            ownedName(name);
          } else if (tokens.are(i - 1, "DROP", "INDEX")
              || (tokens.dialect().has(Notation.INLINE_INDEXES) && isInlineIndex(i, name))) {
            indexName(name);
          }
        }
        case "SEQUENCE" -> ownedName(tokens.is(i + 1, "NAME") ? i + 2 : -1);
        case "RENAME" -> rename(i + 1);
        case "PARTITION", "INHERITS" -> {
          if (subject != null && (tokens.is(i + 1, "OF") || tokens.are(i, "INHERITS", "("))) {
            findings.caveats.add(
                new Syntax.Caveat(subject.number(), i, "a sharded table inherits from another"));
          }
        }
        case "SELECT", "WITH", "TABLE" -> {
          if (tokens.is(i, "SELECT") || tokens.is(outermostBracket(i) - 1, "AS")) {
            query(outermostBracket(i));
            return;
          }
        }
        default -> {}
      }
    }
  }

  /** The query of CREATE TABLE ... AS. */
  private void query(int from) {
    int end = statement.to();
    for (int i = from; i < end; i = tokens.next(i)) {
      end = tokens.is(tokens.skip(i + 1, "NO"), "DATA") && tokens.is(i, "WITH") ? i : end;
    }
    new ExpressionParser(findings, findings.block(null)).opaque(new Span(from, end));
  }

  /** H2 takes MySQL's {@code KEY name (column)}, which a column called key resembles. */
  private boolean isInlineIndex(int keyword, int name) {
    int columns = tokens.skip(name + 1, "USING", "BTREE");
    return tokens.isAny(keyword - 1, BEFORE_INLINE_INDEX)
        && !tokens.is(name, "KEY")
        && !tokens.is(name, "INDEX")
        && tokens.is(columns, "(")
        && tokens.isName(columns + 1)
        && !tokens.isAny(name, SIZED_TYPES)
        && !tokens.isAny(name, CONSTRAINT_KINDS);
  }

  private void rename(int what) {
    if (tokens.is(what, "CONSTRAINT")) {
      ownedName(what + 3);
    } else if (tokens.is(what, "TO") || tokens.is(what, "AS")) {
      findings.table(what + 1);
    }
  }

  /** The first of the brackets that open just before a token, or else the token. */
  private int outermostBracket(int token) {
    int from = token;
    while (tokens.isOpen(from - 1)) {
      from--;
    }
    return from;
  }
}

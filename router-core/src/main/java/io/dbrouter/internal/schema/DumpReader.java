package io.dbrouter.internal.schema;

import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Span;
import io.dbrouter.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts what mysqldump or pg_dump has written into statements, as their own clients do. */
final class DumpReader {
  private static final Pattern DELIMITED =
      Pattern.compile("(?ms)^DELIMITER ;;\\R(.*?)^DELIMITER ;$");
  private static final Pattern DOUBLE_SEMICOLON = Pattern.compile("(?m);;$");

  /** Commands for psql, and a warning that mysqldump writes to its other stream. */
  private static final Pattern NOT_SQL =
      Pattern.compile(
          "(?m)^(\\\\(restrict|unrestrict|connect|encoding) |mysqldump: \\[Warning]).*");

  private final Dialect dialect;
  private final List<Piece> pieces = new ArrayList<>();
  private int line = 1;

  /** One statement, and where it stands. */
  record Piece(String place, Tokens tokens) {}

  private DumpReader(Dialect dialect) {
    this.dialect = dialect;
  }

  static List<Piece> read(String dump, Dialect dialect) {
    DumpReader reader = new DumpReader(dialect);
    String text = NOT_SQL.matcher(dump.replaceFirst("^\uFEFF", "")).replaceAll("");
    Matcher block = DELIMITED.matcher(text);
    int done = 0;
    for (; block.find(); done = block.end()) {
      reader.add(text.substring(done, block.start()), true);
      reader.line++;
      for (String statement : DOUBLE_SEMICOLON.split(block.group(1), -1)) {
        reader.add(statement, false);
      }
    }
    reader.add(text.substring(done), true);
    return reader.pieces;
  }

  private void add(String text, boolean atSemicolons) {
    Tokens tokens = Tokens.of(text, dialect);
    Span all = new Span(0, tokens.size());
    int counted = 0;
    for (Span span : atSemicolons ? tokens.parts(all, ";") : List.of(all)) {
      if (span.length() > 0) {
        int start = tokens.startWithCodeComment(span.from());
        countLines(text.substring(counted, start));
        counted = start;
        String sql = text.substring(start, tokens.start(span.to())).strip();
        pieces.add(
            new Piece(
                "line " + line + " (" + tokens.excerpt(start) + ")", Tokens.of(sql, dialect)));
      }
    }
    countLines(text.substring(counted));
  }

  private void countLines(String text) {
    line += (int) text.chars().filter(c -> c == '\n').count();
  }
}

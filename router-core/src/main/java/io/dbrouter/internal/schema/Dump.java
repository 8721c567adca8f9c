package io.dbrouter.internal.schema;

import io.dbrouter.internal.placement.BroadcastTable;
import io.dbrouter.internal.placement.LogicalTable;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.plan.Analysis;
import io.dbrouter.internal.schema.DumpReader.Piece;
import io.dbrouter.internal.shape.Renaming;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns the output of mysqldump or pg_dump into a schema script. It keeps what creates something,
 * and leaves out what drops, what chooses a database, and what belongs to one server or session.
 */
record Dump(Dialect dialect, Topology topology) {
  private static final Logger log = LoggerFactory.getLogger(Dump.class);
  private static final Pattern SIGN =
      Pattern.compile(
          "(?m)^\uFEFF?(-- (MySQL|MariaDB) dump|-- PostgreSQL database dump|/\\*!40101 SET |SELECT pg_catalog\\.set_config)");
  private static final Set<String> LEFT_OUT = Tokens.words("SET USE DROP GRANT REVOKE LOCK UNLOCK");
  private static final Set<String> ROUTINES = Tokens.words("FUNCTION PROCEDURE AGGREGATE");

  static boolean isOne(String script) {
    return SIGN.matcher(script).find();
  }

  List<DdlStatement> statements(String dump) {
    List<Piece> all = DumpReader.read(dump, dialect);
    checkOneDatabase(all);
    List<Piece> kept =
        all.stream().filter(piece -> !isLeftOut(piece.tokens())).map(this::portable).toList();
    List<DdlStatement> statements = new ArrayList<>();
    for (Piece piece :
        dialect == Dialect.MYSQL
            ? MySqlDump.inOrder(kept)
            : PostgresDump.withCountersInline(kept, topology)) {
      statement(piece).ifPresent(statements::add);
    }
    return statements;
  }

  private static void checkOneDatabase(List<Piece> all) {
    List<Tokens> choices =
        all.stream().map(Piece::tokens).filter(tokens -> tokens.is(0, "USE")).toList();
    if (choices.stream().map(Tokens::sql).distinct().count() > 1) {
      throw choices.get(choices.size() - 1).unclear(0, "the dump has more than one database");
    }
  }

  private static boolean isLeftOut(Tokens tokens) {
    int object = DdlStatement.object(tokens);
    if (tokens.is(0, "ALTER")) {
      return !(tokens.is(1, "TABLE")
              || tokens.is(1, "SEQUENCE")
              || tokens.is(1, "DOMAIN")
              || tokens.is(1, "INDEX"))
          || tokens.are(tokens.size() - 3, "OWNER", "TO")
          || tokens.find("DROP", 0) >= 0
          || tokens.is(tokens.size() - 1, "KEYS");
    }
    return tokens.isAny(0, LEFT_OUT)
        || tokens.is(object, "DATABASE")
        || tokens.are(0, "SELECT", "PG_CATALOG")
        || (tokens.is(0, "COMMENT") && !tokens.is(2, "TABLE") && !tokens.is(2, "COLUMN"));
  }

  /** Without the dumped server's account and schema. */
  private Piece portable(Piece piece) {
    String sql = piece.tokens().sql();
    return new Piece(
        piece.place(),
        Tokens.of(
            dialect == Dialect.MYSQL
                ? sql.replaceFirst("DEFINER=`[^`]*`@`[^`]*`", "")
                : Renaming.withoutSchema(sql, "public", dialect),
            dialect));
  }

  private Optional<DdlStatement> statement(Piece piece) {
    Tokens tokens = piece.tokens();
    int object = DdlStatement.object(tokens);
    DdlStatement attached = DdlStatement.ofAttachment(piece.place(), tokens, topology);
    if (attached != null) {
      return Optional.of(attached);
    } else if (tokens.is(0, "CREATE")
        && (tokens.is(object, "VIEW") || tokens.isAny(object, ROUTINES))) {
      return viewOrRoutine(piece, tokens.is(object, "VIEW"));
    }
    DdlStatement statement =
        DdlStatement.of(piece.place(), Analysis.of(tokens.sql(), dialect, topology));
    return Optional.of(object < 0 ? statement : statement.repeatable());
  }

  private Optional<DdlStatement> viewOrRoutine(Piece piece, boolean isView) {
    String sql = piece.tokens().sql();
    for (LogicalTable table : Mentions.asTables(sql, topology)) {
      if (isView ? !(table instanceof BroadcastTable) : table.takesSuffix()) {
        log.warn(
            "The dump's {} is left out, since it names the sharded table {}.",
            piece.place(),
            table.name());
        return Optional.empty();
      }
    }
    // A dump defines functions before the tables that they use.
    String text =
        isView || dialect != Dialect.POSTGRESQL
            ? sql
            : "SELECT set_config('check_function_bodies', 'off', true); " + sql;
    // A view goes where unlisted tables go, and a routine where types go.
    Analysis alike =
        Analysis.of(isView ? "SELECT 1 FROM db_router_view" : "SELECT 1", dialect, topology);
    return isView && topology.listsNone()
        ? Optional.empty()
        : Optional.of(
            new DdlStatement(
                piece.place(),
                DdlStatement.Kind.ADDS_NAMED,
                null,
                List.of(),
                alike,
                suffix -> text));
  }
}

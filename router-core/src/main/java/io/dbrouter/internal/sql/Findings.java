package io.dbrouter.internal.sql;

import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.sql.Block.Source;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the scanners have found in a text so far. */
final class Findings {
  private static final Set<String> SYSTEM_SCHEMAS =
      Set.of("information_schema", "performance_schema", "pg_catalog");

  /** Reserved in every dialect. Taking one for a table would hide the clause that it starts. */
  private static final Set<String> NEVER_TABLES = Set.of("SELECT", "FROM", "WHERE", "JOIN", "ON");

  final Tokens tokens;
  final Tables tables;
  final KeyFinder keys;

  private final BitSet suffixed = new BitSet();
  private final Map<String, TableUse> sharded = new LinkedHashMap<>();
  private final Set<String> unlisted = new LinkedHashSet<>();
  private final List<Reference> references = new ArrayList<>();
  private boolean writes;
  private boolean changesSchema;

  /** A name that stands for one of its block's sources, which may come later in the text. */
  private record Reference(int token, Block block) {}

  Findings(Tokens tokens, Tables tables) {
    this.tokens = tokens;
    this.tables = tables;
    this.keys = new KeyFinder(tokens);
  }

  /** Notes the table whose name starts at the token, and returns it if it is sharded. */
  @Nullable Table table(int first) {
    return table(first, tokens.lastName(first));
  }

  @Nullable Table table(int first, int last) {
    if (!tokens.isName(first) || tokens.isAny(first, NEVER_TABLES)) {
      throw tokens.unclear(first, "a table's name is expected");
    }
    String schema = last > first ? tokens.name(last - 2) : null;
    String name = tokens.name(last);
    if (tokens.is(first, "DUAL") || isSystemTable(schema, name)) {
      return null;
    }
    Table table = tables.find(name);
    if (table == null) {
      unlisted.add(name);
      return null;
    }
    if (table.split()) {
      suffix(last);
    }
    String head = tokens.sql.substring(tokens.start(first), tokens.nameEnd(last));
    String tail = tokens.sql.substring(tokens.nameEnd(last), tokens.end(last));
    sharded.putIfAbsent(head, new TableUse(table, schema, head, tail));
    return table;
  }

  private boolean isSystemTable(@Nullable String schema, String name) {
    return schema == null
        ? tokens.dialect == Dialect.POSTGRESQL
            && name.regionMatches(true, 0, "pg_", 0, 3)
            && (tables.listsNone() || tables.find(name) == null)
        : SYSTEM_SCHEMAS.contains(schema.toLowerCase(Locale.ROOT));
  }

  void suffix(int token) {
    suffixed.set(token);
  }

  void reference(int token, Block block) {
    references.add(new Reference(token, block));
  }

  void writes() {
    writes = true;
  }

  void changesSchema() {
    writes = true;
    changesSchema = true;
  }

  Analysis toAnalysis() {
    for (Reference reference : references) {
      Source source = reference.block().resolve(tokens.foldedName(reference.token()));
      if (!source.aliased() && source.table() != null && source.table().split()) {
        suffix(reference.token());
      }
    }
    return new Analysis(
        new Template(tokens.sql, suffixed.stream().map(tokens::nameEnd).toArray()),
        List.copyOf(sharded.values()),
        List.copyOf(unlisted),
        keys.find(),
        tokens.parameterCount(),
        writes,
        changesSchema);
  }
}

package io.dbrouter.cli.db;

import static java.util.Objects.requireNonNull;

import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL 13 and later. */
record PostgresFlavor() implements Flavor {
  private static final long LOCK = 0x64622d726f757465L; // "db-route"

  @Override
  public Map<String, String> driverProperties() {
    return Map.of("reWriteBatchedInserts", "true");
  }

  @Override
  public List<String> sessionSettings() {
    return List.of(
        "SET TIME ZONE 'UTC'",
        "SET extra_float_digits = 3",
        "SET IntervalStyle = postgres",
        "SET bytea_output = hex",
        "SET synchronous_commit = on",
        "SET statement_timeout = 0",
        "SET idle_in_transaction_session_timeout = 0",
        "SET row_security = off"); // fails where a policy would hide rows
  }

  @Override
  public int fetchSize() {
    return 256;
  }

  @Override
  public String identityQuery() {
    return "SELECT concat_ws(' ', pg_postmaster_start_time(), current_database(), current_schema())";
  }

  @Override
  public Catalog.Queries catalogQueries() {
    return new Catalog.Queries(
        """
        SELECT c.relname, a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull, a.attgenerated <> '',
          COALESCE(pg_get_serial_sequence(c.oid::regclass::text, a.attname),
            substring(pg_get_expr(d.adbin, d.adrelid) FROM '^nextval[(]''(.*)''::regclass[)]$')),
          (SELECT collname FROM pg_collation WHERE oid = a.attcollation)
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
          LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
        WHERE c.relkind IN ('r', 'p') AND pg_table_is_visible(c.oid) AND c.relnamespace <> 'pg_catalog'::regnamespace
        ORDER BY a.attnum
        """,
        """
        SELECT c.relname, i.indexrelid::text, i.indisprimary, a.attname, pg_get_indexdef(i.indexrelid, k, true),
          pg_get_expr(i.indpred, i.indrelid), pg_get_indexdef(i.indexrelid) LIKE '%NULLS NOT DISTINCT%'
        FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid CROSS JOIN generate_series(1, i.indnkeyatts) k
          LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[k - 1]
        WHERE i.indisunique AND pg_table_is_visible(c.oid) AND c.relnamespace <> 'pg_catalog'::regnamespace
        ORDER BY k
        """,
        """
        SELECT f.conname,
          CASE WHEN NOT pg_table_is_visible(c.oid) THEN c.relnamespace::regnamespace::text END, c.relname, ca.attname,
          CASE WHEN NOT pg_table_is_visible(p.oid) THEN p.relnamespace::regnamespace::text END, p.relname, pa.attname
        FROM pg_constraint f JOIN pg_class c ON c.oid = f.conrelid JOIN pg_class p ON p.oid = f.confrelid
          CROSS JOIN generate_subscripts(f.conkey, 1) k
          JOIN pg_attribute ca ON ca.attrelid = c.oid AND ca.attnum = f.conkey[k]
          JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = f.confkey[k]
        WHERE f.contype = 'f' AND f.conparentid = 0 ORDER BY k
        """,
        """
        SELECT c.relname, 'the trigger ' || t.tgname FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid
        WHERE NOT t.tgisinternal AND t.tgenabled <> 'D' AND t.tgtype & 12 <> 0 AND pg_table_is_visible(c.oid)
        UNION ALL
        SELECT c.relname, 'the rule ' || r.rulename FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class
        WHERE c.relkind = 'r' AND pg_table_is_visible(c.oid)
        UNION ALL
        SELECT relname, 'no write-ahead log' FROM pg_class
        WHERE relkind = 'r' AND relpersistence = 'u' AND pg_table_is_visible(oid)
        """);
  }

  @Override
  public String comparable(String expression, @Nullable Column column) {
    String type = column == null ? "" : column.type();
    return (type.endsWith("citext")
            ? "lower(%s::text)"
            : type.startsWith("numeric") ? "trim_scale(%s)::text" : "(%s)::text")
        .formatted(expression);
  }

  @Override
  public String selected(String sql, Column column) {
    return sql + "::text";
  }

  @Override
  public @Nullable Object read(ResultSet row, int position, Column column) throws SQLException {
    return row.getString(position);
  }

  @Override
  public void bind(PreparedStatement statement, int position, Column column, @Nullable Object value)
      throws SQLException {
    statement.setObject(
        position, value, Types.OTHER); // untyped, so the server reads it as the column's type
  }

  @Override
  public Optional<String> checkReferences(Shape table, boolean on) {
    return Optional.empty();
  }

  @Override
  public List<String> missingRights(Site site, List<String> counters) {
    return Stream.concat(
            Stream.of("CREATE on the schema")
                .filter(
                    right ->
                        !"t"
                            .equals(
                                site.value(
                                    "SELECT has_schema_privilege(current_schema(), 'CREATE')"))),
            counters.stream()
                .filter(
                    sequence ->
                        !"t"
                            .equals(
                                site.value(
                                    "SELECT has_sequence_privilege(?::text, 'UPDATE')", sequence)))
                .map(sequence -> "UPDATE on " + sequence))
        .toList();
  }

  /** A large object's column holds only its number. */
  @Override
  public boolean canCopy(Column column) {
    return !column.type().matches("oid|(.*\\.)?lo");
  }

  @Override
  public boolean tryLock(Site site) {
    return "t"
        .equals(
            site.value(
                "SELECT pg_try_advisory_lock(" + LOCK + " # hashtext(current_schema())::bigint)"));
  }

  @Override
  public void sync(Site site) {
    // Each commit of this session is synchronous.
  }

  @Override
  public void raiseCounter(Site site, Shape table, Column column) {
    String sequence = requireNonNull(column.counter());
    site.value(
        """
        SELECT setval(seqrelid, last_value + (highest - last_value) / seqincrement * seqincrement)
        FROM (SELECT max(%s)::bigint AS highest FROM %s) stored, %s, pg_sequence
        WHERE seqrelid = ?::regclass AND seqincrement > 0 AND highest >= last_value
        """
            .formatted(quote(column.name()), table.sql(), sequence),
        sequence);
  }
}

package io.dbrouter.internal.schema;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Topology;
import io.dbrouter.internal.plan.TableUse;
import io.dbrouter.internal.sql.Dialect;
import io.dbrouter.internal.sql.Template;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A DDL script, and what it becomes in each database. */
public final class Script {
  private final String source;
  private final ShardMap map;
  private final Dialect dialect;
  private final List<DdlStatement> statements;

  /**
   * One statement for one physical table.
   *
   * @param table the physical table that it is about, as SQL spells it; null for an unlisted one or
   *     none
   * @param name that table's plain name
   */
  public record Step(
      DdlStatement origin, @Nullable String table, @Nullable String name, String sql) {}

  /** {@code source} names the script in messages. */
  public Script(String source, String text, Dialect dialect, ShardMap map) {
    this.source = source;
    this.map = map;
    this.dialect = dialect;
    try {
      this.statements = DdlStatement.parse(text, dialect, Topology.of(map));
    } catch (Refusal unclear) {
      throw new Misconfiguration(
          source + " cannot be read as " + dialect + " DDL.",
          String.valueOf(unclear.getMessage()),
          unclear);
    }
    if (statements.isEmpty()) {
      throw new Misconfiguration(source + " holds no statement.", "Point it at a DDL script.");
    }
    statements.forEach(this::checkPlaceable);
    checkNamesDiffer();
  }

  /** A script's bytes as text. */
  public static String decode(String source, byte[] bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new Misconfiguration(source + " is not UTF-8 text.", "Save it as UTF-8.", e);
    }
  }

  public String source() {
    return source;
  }

  public Dialect dialect() {
    return dialect;
  }

  private @Nullable Table subject(DdlStatement statement) {
    return statement.subject() == null ? null : map.tables().find(statement.subject());
  }

  private void checkPlaceable(DdlStatement statement) {
    Table table = subject(statement);
    boolean split = table != null && table.split();
    if (statement.subject() != null
        && !split
        && (table == null
            ? !statement.analysis().sharded().isEmpty()
            : statement.analysis().template().takesSuffix())) {
      throw flaw(
          statement,
          "refers to a table that is spread more widely than its own.",
          "Drop the reference, or list both tables alike in db-router.tables.");
    }
    List<String> suffixes = map.names().suffixes();
    for (String name :
        Stream.concat(Stream.ofNullable(statement.subject()), statement.ownedNames().stream())
            .toList()) {
      if (split && !dialect.fits(name + suffixes.get(suffixes.size() - 1))) {
        throw flaw(
            statement,
            "has the name " + name + ", which is too long with its suffix.",
            "Shorten it.");
      }
    }
  }

  /** A second table's index of the same name would look as if it existed already. */
  private void checkNamesDiffer() {
    Map<String, String> owners = new HashMap<>();
    for (DdlStatement statement : statements) {
      for (String name : dialect == Dialect.MYSQL ? List.<String>of() : statement.ownedNames()) {
        String owner =
            owners.putIfAbsent(name.toLowerCase(Locale.ROOT), String.valueOf(statement.subject()));
        if (owner != null && !owner.equalsIgnoreCase(statement.subject())) {
          throw flaw(
              statement,
              "uses the name " + name + ", as " + owner + " does.",
              "Give each index and constraint its own name.");
        }
      }
    }
  }

  /** Refuses what could lose or repeat something when it runs at every start. */
  public void checkRepeatable() {
    for (DdlStatement statement : statements) {
      if (statement.kind() == DdlStatement.Kind.ADDS_UNNAMED) {
        throw flaw(
            statement,
            "cannot be told from its own repetition.",
            "Name the index or constraint, and add one thing in each ALTER TABLE.");
      }
      if (statement.kind() == DdlStatement.Kind.OTHER) {
        throw flaw(
            statement,
            "is not safe to run at every start.",
            "Keep to CREATE TABLE, INDEX, SEQUENCE, TYPE, DOMAIN, EXTENSION and SCHEMA, ALTER TABLE ... ADD and COMMENT ON.");
      }
    }
  }

  private Misconfiguration flaw(DdlStatement statement, String problem, String remedy) {
    return new Misconfiguration("In " + source + ", " + statement.place() + " " + problem, remedy);
  }

  /** What runs in a database that is a shard, the default database, or both. */
  public List<Step> steps(boolean isShard, boolean isDefault) {
    List<Step> steps = new ArrayList<>();
    for (DdlStatement statement : statements) {
      Template template = statement.analysis().template();
      List<TableUse> sharded = statement.analysis().sharded();
      if (sharded.isEmpty()) {
        // Types and sequences belong to no table, and any database's tables may need them.
        if (isDefault || statement.analysis().unlisted().isEmpty()) {
          steps.add(new Step(statement, null, null, statement.analysis().sql()));
        }
      } else if (isShard) {
        for (String suffix : template.takesSuffix() ? map.names().suffixes() : List.of("")) {
          steps.add(
              new Step(
                  statement,
                  sharded.get(0).spelled(suffix),
                  sharded.get(0).table().physicalName(suffix),
                  template.with(suffix)));
        }
      }
    }
    return steps;
  }
}

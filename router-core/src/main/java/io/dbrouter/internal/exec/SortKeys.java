package io.dbrouter.internal.exec;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.dialect.Dialect;
import io.dbrouter.internal.plan.Merge;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one term of one call's rows, as values that compare in Java as they do in the database. */
final class SortKeys {
  private static final Pattern MYSQL_UNPADDED = Pattern.compile("binary|utf8mb4_\\w*0900_\\w+");
  private static final Pattern MYSQL_PADDED =
      Pattern.compile(
          "(utf8mb4|utf8mb3|utf8|latin1|ascii)_(bin|general_ci|unicode_ci|unicode_520_ci|swedish_ci)");

  /**
   * The driver may turn these into others: a date of zeros into null, and any TINYINT(1) into 1.
   */
  private static final Set<ValueKind> MYSQL_AS_NUMBER =
      Set.of(
          ValueKind.BOOLEAN, ValueKind.YEAR, ValueKind.DATE, ValueKind.TIME, ValueKind.TIMESTAMP);

  private static final Set<String> BY_CODE_POINT =
      Set.of("C", "POSIX", "C.UTF-8", "C.utf8", "ucs_basic");

  private final boolean ordered;
  private final Ordering ordering;
  private final int column;
  private final ValueKind kind;
  private final String type;
  private @Nullable String collation;
  private boolean padded;

  /** Without {@code ordered}, values need only be told apart. */
  SortKeys(Merge.Term term, boolean ordered, Columns columns) throws SQLException {
    this.ordered = ordered;
    this.ordering = columns.ordering();
    this.column = columns.of(term);
    this.kind = ValueKind.of(columns.all(), column, ordering.dialect());
    this.type = columns.all().getColumnTypeName(column);
    if ((kind == ValueKind.ENUM && ordered) || kind == ValueKind.UNKNOWN) {
      throw new Inexact("the router cannot compare values of the type " + type);
    }
  }

  @Nullable Object read(ResultSet row) throws SQLException {
    if (ordering.dialect() == Dialect.MYSQL && MYSQL_AS_NUMBER.contains(kind)) {
      return row.getBigDecimal(column + 5);
    }
    return switch (kind) {
      case EXACT -> row.getBigDecimal(column);
      // Not getDouble, which gives a real differently in text and in binary transfer. Adding 0
      // makes -0.0 equal 0.0.
      case FLOATING ->
          row.getObject(column) instanceof Number number ? number.doubleValue() + 0.0 : null;
      case BOOLEAN -> row.getObject(column);
      case YEAR -> row.getObject(column, Integer.class);
      case DATE -> row.getObject(column, LocalDate.class);
      case TIME -> row.getObject(column, LocalTime.class);
      case TIMESTAMP -> row.getObject(column, LocalDateTime.class);
      // MySQL shows a TIMESTAMP in local time, which repeats an hour each autumn.
      case INSTANT ->
          ordering.dialect() == Dialect.MYSQL
              ? row.getBigDecimal(column + 4)
              : Optional.ofNullable(row.getObject(column, OffsetDateTime.class))
                  .map(OffsetDateTime::toInstant)
                  .orElse(null);
      case UUID -> row.getString(column);
      case ENUM -> ordering.dialect() == Dialect.MYSQL ? text(row) : row.getString(column);
      case BYTES ->
          Optional.ofNullable(row.getBytes(column))
              .map(bytes -> new Weight(bytes, Weight.NO_PAD))
              .orElse(null);
      case TEXT -> text(row);
      case UNKNOWN -> throw new IllegalStateException();
    };
  }

  private @Nullable Object text(ResultSet row) throws SQLException {
    String text = row.getString(column);
    String own =
        ordering.dialect() == Dialect.H2
            ? ordering.collation()
            : String.valueOf(row.getString(column + 1));
    if (collation == null) {
      checkReproducible(own);
      collation = own;
    } else if (!collation.equals(own)) {
      throw new Inexact("a column has the collations " + collation + " and " + own);
    }
    if (text == null) { // its collation is known all the same, before any row has been given out
      return null;
    }
    return switch (ordering.dialect()) {
      case MYSQL ->
          new Weight(
              requireNonNull(row.getBytes(column + 2), "weight"),
              padded ? row.getBytes(column + 3) : Weight.NO_PAD);
      case POSTGRESQL ->
          new Weight(
              (type.equals("bpchar") ? text.replaceFirst("(?<! ) +\\z", "") : text)
                  .getBytes(StandardCharsets.UTF_8),
              Weight.NO_PAD);
      case H2 -> type.endsWith("IGNORECASE") ? foldEachCharacter(text) : text;
    };
  }

  private void checkReproducible(String own) {
    String name = own.equals("\"default\"") ? ordering.collation() : own.replace("\"", "");
    padded = MYSQL_PADDED.matcher(name).matches();
    boolean known =
        switch (ordering.dialect()) {
          case MYSQL -> padded || MYSQL_UNPADDED.matcher(name).matches();
          // A database's default collation always tells texts apart by their bytes.
          case POSTGRESQL ->
              BY_CODE_POINT.contains(name) || (!ordered && own.equals("\"default\""));
          case H2 -> name.equals("OFF");
        };
    if (!known) {
      throw new Inexact("the router cannot reproduce the collation " + name);
    }
  }

  /** As String.compareToIgnoreCase compares, which is by code point. */
  private static Weight foldEachCharacter(String text) {
    int[] folded =
        text.codePoints().map(c -> Character.toLowerCase(Character.toUpperCase(c))).toArray();
    return new Weight(
        new String(folded, 0, folded.length).getBytes(StandardCharsets.UTF_8), Weight.NO_PAD);
  }
}

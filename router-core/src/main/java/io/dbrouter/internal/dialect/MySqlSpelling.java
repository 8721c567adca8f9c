package io.dbrouter.internal.dialect;

import java.util.EnumSet;
import java.util.Set;

/** Also for MariaDB. */
final class MySqlSpelling implements Spelling {
  static final Set<Notation> NOTATIONS =
      EnumSet.of(
          Notation.DASH_COMMENT_NEEDS_SPACE,
          Notation.HASH_COMMENTS,
          Notation.CODE_COMMENTS,
          Notation.BACKSLASH_ESCAPES,
          Notation.DOUBLE_QUOTED_TEXT,
          Notation.BACKTICK_NAMES,
          Notation.NAMES_MAY_START_WITH_DIGIT,
          Notation.AT_VARIABLES,
          Notation.LOOSE_OPERATORS,
          Notation.TEXT_AS_ALIAS,
          Notation.RETURNING_ONLY_IN_DELETE,
          Notation.VALUES_QUERY_NEEDS_ROW,
          Notation.WITH_IN_UNION_BRANCH,
          Notation.MULTI_TABLE_CHANGES,
          Notation.INLINE_INDEXES);

  private static final Set<String> SCALARS =
      Scalars.commonAnd(
          Scalars.OF_MYSQL_AND_H2
              + """
          POW IF ISNULL SUBSTRING_INDEX FIND_IN_SET FIELD ELT FORMAT HEX UNHEX MD5 SHA2 CRC32 REVERSE UUID_TO_BIN BIN_TO_UUID
          DATE_FORMAT STR_TO_DATE CONVERT_TZ DATE_ADD DATE_SUB YEARWEEK WEEKDAY TO_DAYS
          JSON_VALUE JSON_EXTRACT JSON_UNQUOTE JSON_CONTAINS JSON_LENGTH JSON_SET
          """);

  @Override
  public boolean isScalar(String upperCaseName) {
    return SCALARS.contains(upperCaseName);
  }

  @Override
  public String countType() {
    return "SIGNED";
  }

  /** MySQL compares an average or a quotient by more digits than it shows. */
  @Override
  public String textType(ValueKind kind) {
    return kind == ValueKind.EXACT ? "DECIMAL(65, 30)" : "CHAR";
  }

  @Override
  public String floatingType(String reported) {
    return "DOUBLE";
  }

  @Override
  public String timeType(int digits, boolean isInstant) {
    return "DATETIME(" + digits + ")";
  }

  @Override
  public String textAndSeconds(boolean isInstant) {
    return isInstant
        ? "CAST(v AS CHAR), NULLIF(UNIX_TIMESTAMP(v), 0)"
        : "CAST(v AS CHAR), TIMESTAMPDIFF(MICROSECOND, '1970-01-01', v) * 0.000001";
  }

  @Override
  public String instant(String utc) {
    return "TIMESTAMP '" + utc + "'";
  }
}

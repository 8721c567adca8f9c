package io.dbrouter.internal.connection;

import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.SessionUse;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Remembers which physical connection has what earlier statements left, such as the last id. */
final class Leftovers {
  private final Map<SessionUse, Optional<Binding>> owners = new EnumMap<>(SessionUse.class);

  /** These two change with every statement, so they are no entries of the map. */
  private @Nullable Binding lastStatement;

  private @Nullable Binding lastWrite;
  private boolean lastStatementHadParts;
  private boolean lastWriteHadParts;

  /** {@code binding} is null for a statement of several parts. */
  void note(@Nullable Binding binding, boolean writes, Set<SessionUse> uses) {
    lastStatement = binding;
    lastStatementHadParts = binding == null;
    if ((writes && !uses.contains(SessionUse.SETTING)) || uses.contains(SessionUse.NEXT_VALUE)) {
      lastWrite = binding;
      lastWriteHadParts = binding == null;
    }
    if (uses.contains(SessionUse.NEXT_VALUE)) {
      owners.put(SessionUse.CURRENT_VALUE, Optional.ofNullable(binding));
    }
    if (uses.contains(SessionUse.SETS_VARIABLE)) {
      owners.put(SessionUse.READS_VARIABLE, Optional.ofNullable(binding));
    }
  }

  /** The connection that a statement needs, or null if any will do. */
  @Nullable Binding neededBy(Set<SessionUse> uses) {
    Binding needed = null;
    for (SessionUse use : uses) {
      Optional<Binding> owner = owner(use);
      if (owner != null) {
        if (owner.isEmpty()
            || owner.get().isReleased()
            || (needed != null && !needed.equals(owner.get()))) {
          throw elsewhere();
        }
        needed = owner.get();
      }
    }
    return needed;
  }

  @SuppressWarnings("NullableOptional") // null where no statement has left anything
  private @Nullable Optional<Binding> owner(SessionUse use) {
    if (use == SessionUse.LAST_STATEMENT) {
      return lastStatement == null && !lastStatementHadParts
          ? null
          : Optional.ofNullable(lastStatement);
    } else if (use == SessionUse.LAST_ID
        || (use == SessionUse.CURRENT_VALUE && !owners.containsKey(use))) {
      return lastWrite == null && !lastWriteHadParts ? null : Optional.ofNullable(lastWrite);
    }
    return owners.get(use);
  }

  static Refusal elsewhere() {
    return new Refusal(
        Refusal.Reason.SECOND_DATABASE,
        "The statement reads what an earlier one left on its connection, such as the last id, a count"
            + " or a variable, but that one ran on another connection, or on several. Run both inside"
            + " one route and one transaction, or get new ids with useGeneratedKeys.");
  }
}

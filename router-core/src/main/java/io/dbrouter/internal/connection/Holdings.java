package io.dbrouter.internal.connection;

import io.dbrouter.internal.record.RecordWatch;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The physical connections that one logical connection holds. One, the home, comes from a main
 * pool. The others are loans, which go back as soon as they are idle.
 */
final class Holdings {
  private final List<Binding> loans = new ArrayList<>(0);
  private @Nullable Binding home;

  @Nullable Binding home() {
    return home;
  }

  /** The one that statements on the database share, if there is one. */
  @Nullable Binding find(Database database) {
    if (home != null && home.database.equals(database)) {
      return home;
    }
    for (Binding loan : loans) {
      if (loan.database.equals(database) && !loan.isApart()) {
        return loan;
      }
    }
    return null;
  }

  /** All but those that one call has to itself. */
  List<Binding> shared() {
    if (loans.isEmpty()) {
      return home == null ? List.of() : List.of(home);
    }
    return Stream.concat(Stream.ofNullable(home), loans.stream().filter(loan -> !loan.isApart()))
        .toList();
  }

  /** After a sign that the layout is no longer what their records said. */
  void distrustRecords() {
    Stream.concat(Stream.ofNullable(home), loans.stream())
        .flatMap(held -> Stream.ofNullable(held.database.watch))
        .forEach(RecordWatch::distrust);
  }

  boolean isEmpty() {
    return home == null && loans.isEmpty();
  }

  /** Gives the home back, or keeps it as a loan while it is busy. */
  void leaveHome() throws SQLException {
    Binding old = home;
    home = null;
    if (old != null && old.isBusy()) {
      loans.add(old);
    } else if (old != null) {
      old.commitAndRelease();
    }
  }

  Binding moveHome(Database database, Mode mode) throws SQLException {
    leaveHome(); // first, so that nothing is held during the wait
    Binding kept = find(database);
    if (kept != null && kept.isKept()) {
      loans.remove(kept);
      home = kept;
    } else {
      home = new Binding(database, database.connect(), mode);
    }
    return home;
  }

  Binding borrow(Database database, Mode mode) throws SQLException {
    Binding loan = new Binding(database, database.borrow(), mode);
    loans.add(loan);
    return loan;
  }

  /**
   * A further connection to hold for long. Only callers that take databases in their order may wait
   * for a main pool, so that two of them cannot wait for each other.
   */
  Binding add(Database database, Mode mode) throws SQLException {
    boolean inOrder =
        Stream.concat(Stream.ofNullable(home), loans.stream())
            .allMatch(held -> held.database.isShard() && held.database.index() < database.index());
    Binding binding = new Binding(database, inOrder ? database.connect() : database.borrow(), mode);
    loans.add(binding);
    return binding;
  }

  void returnIdleLoans() throws SQLException {
    for (int i = loans.size() - 1; i >= 0; i--) {
      if (!loans.get(i).isBusy()) {
        loans.remove(i).commitAndRelease();
      }
    }
  }

  /** Rolls back what is open on these, and gives each back even if one fails. */
  void release(List<Binding> some) throws SQLException {
    Failures.each(
        some,
        binding -> {
          if (binding.equals(home)) {
            home = null;
            binding.rollBackAndRelease();
          } else if (loans.remove(binding)) {
            binding.rollBackAndRelease();
          }
        });
  }

  void releaseAll() throws SQLException {
    release(
        loans.isEmpty()
            ? shared()
            : Stream.concat(Stream.ofNullable(home), loans.stream()).toList());
  }
}

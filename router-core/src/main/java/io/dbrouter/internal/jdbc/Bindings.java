package io.dbrouter.internal.jdbc;

import static java.util.Objects.requireNonNull;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which physical connection serves each statement of a logical one.
 *
 * <p>One connection, the home, comes from a main pool and carries the transaction. It can move
 * until the first write. Any other database is read on a loan from its reserve.
 */
final class Bindings {
  private final List<Binding> loans = new ArrayList<>();

  /** Databases that this transaction has read outside its snapshot. */
  private final List<Database> readOutside = new ArrayList<>();

  private Mode mode = Mode.INITIAL;
  private @Nullable Binding home;

  /** Whether this transaction has run a statement on its home. */
  private boolean homeUsed;

  /** Whether it has bound a write, even one that then failed. The home stays from then on. */
  private boolean written;

  /** Once set, the transaction can only roll back. */
  private @Nullable Refusal doom;

  Mode mode() {
    return mode;
  }

  @Nullable Binding home() {
    return home;
  }

  Binding bind(Database database, boolean writes) throws SQLException {
    if (writes) {
      checkNotDoomed();
    }
    Binding binding = choose(database, writes);
    binding.checkRecordForStatement();
    if (!mode.autoCommit()) {
      if (writes) {
        checkIsolation(binding);
        written = true;
      }
      if (binding.equals(home)) {
        homeUsed = true;
      } else {
        noteReadOutside(database);
      }
    }
    return binding;
  }

  private Binding choose(Database database, boolean writes) throws SQLException {
    if (home != null && home.database.equals(database)) {
      return home;
    }
    returnIdleLoans();
    // Outside a transaction, whoever holds a cursor or a batch open borrows: see Pools.
    if (home == null) {
      return mode.autoCommit() && !loans.isEmpty() ? borrow(database) : moveHome(database);
    }
    if (mode.autoCommit()) {
      return home.isBusy() || findLoan(database) != null ? borrow(database) : moveHome(database);
    }
    if (written && writes) { // the one-writer rule
      throw doom(secondDatabase(home.database, database));
    }
    if (writes) {
      return moveHome(database);
    }
    // The first shard that was read keeps its snapshot, since it is the likeliest to be written.
    return written || home.isBusy() || (homeUsed && home.database.isShard())
        ? borrow(database)
        : moveHome(database);
  }

  private Binding moveHome(Database database) throws SQLException {
    Binding old = home;
    home = null;
    if (old != null) {
      if (homeUsed) {
        noteReadOutside(old.database);
      }
      if (old.isBusy()) {
        loans.add(old);
      } else {
        old.commitAndRelease(); // first, so that nothing is held during the wait
      }
    }
    homeUsed = false;
    home = new Binding(database, database.connect(), mode);
    return home;
  }

  private Binding borrow(Database database) throws SQLException {
    Binding loan = findLoan(database);
    if (loan == null) {
      loan = new Binding(database, database.borrow(), mode);
      loans.add(loan);
    }
    return loan;
  }

  /** Outside a transaction, a connection for one call that spans shards. */
  Binding bindApart(Database database, boolean atomic) throws SQLException {
    returnIdleLoans();
    if (home != null && !home.isBusy()) {
      Binding idle = home;
      home = null;
      idle.commitAndRelease();
    }
    // Whoever holds a connection out of order, for an open cursor, must not wait for a main pool.
    boolean inOrder =
        home == null && loans.stream().allMatch(loan -> loan.database.index() < database.index());
    Binding binding =
        new Binding(
            database,
            inOrder ? database.connect() : database.borrow(),
            new Mode(!atomic, mode.readOnly(), mode.isolation()));
    loans.add(binding.setApart());
    return binding;
  }

  /** Rolls back what is open on these, and gives each back even if one fails. */
  void releaseApart(List<Binding> apart) throws SQLException {
    SQLException failure = null;
    for (Binding binding : apart) {
      try {
        if (loans.remove(binding)) {
          binding.rollBackAndRelease();
        }
      } catch (SQLException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  private @Nullable Binding findLoan(Database database) {
    return loans.stream()
        .filter(loan -> loan.database.equals(database) && !loan.isApart())
        .findFirst()
        .orElse(null);
  }

  private void noteReadOutside(Database database) {
    if (!readOutside.contains(database)) {
      readOutside.add(database);
    }
  }

  /** A write that rests on a read outside the transaction would escape its isolation. */
  private void checkIsolation(Binding binding) throws SQLException {
    if (!readOutside.contains(binding.database)) {
      return;
    }
    int level = binding.isolation();
    // MySQL's default level detects no lost update anyway.
    boolean mysqlDefault =
        mode.isolation() == Mode.POOL_ISOLATION && binding.database.dialect() == Dialect.MYSQL;
    if (level > Connection.TRANSACTION_REPEATABLE_READ
        || (level == Connection.TRANSACTION_REPEATABLE_READ && !mysqlDefault)) {
      throw doom(
          "This transaction read "
              + binding.database
              + " while it was bound to another database, so its"
              + " isolation level cannot protect a write there. Read the other databases before the"
              + " transaction, or make its first read one of "
              + binding.database
              + ".");
    }
    readOutside.remove(binding.database);
  }

  private static String secondDatabase(Database first, Database second) {
    return "A transaction writes to one database. This one's first write chose "
        + first
        + ", so a write or locking read on "
        + second
        + " is refused. "
        + (first.isShard() && second.isShard()
            ? "Use one transaction for each key, with an outbox table to carry the work between them."
            : "List the unsharded table in db-router.tables with split: false, so that every database"
                + " has its own, or write it in a separate transaction.");
  }

  private Refusal doom(String message) {
    doom = new Refusal(Refusal.Reason.SECOND_DATABASE, message);
    return doom;
  }

  void checkCanCommit() throws SQLException {
    checkNotDoomed();
    if (written && home != null) {
      home.checkRecordForCommit();
    }
  }

  private void checkNotDoomed() {
    if (doom != null) {
      throw new RoutingException(
          "The transaction can only roll back, after this refusal: " + doom.getMessage(), doom);
    }
  }

  void returnIdleLoans() throws SQLException {
    for (int i = loans.size() - 1; i >= 0; i--) {
      if (!loans.get(i).isBusy()) {
        loans.remove(i).commitAndRelease();
      }
    }
  }

  /** Any connection to the database, for a question that runs no statement. */
  Connection any(Database database, boolean routed) throws SQLException {
    boolean free = home == null || (routed && !written && !homeUsed && !home.isBusy());
    Binding binding = free ? choose(database, false) : requireNonNull(home);
    binding.markIdle();
    return binding.connection;
  }

  void setMode(Mode wanted) throws SQLException {
    if (wanted.autoCommit() && !mode.autoCommit() && (homeUsed || doom != null)) {
      commit(); // as JDBC has it
    }
    if (home != null) {
      home.apply(wanted);
    }
    for (Binding loan : loans) {
      if (!loan.isApart()) {
        loan.apply(wanted);
      }
    }
    mode = wanted;
  }

  void commit() throws SQLException {
    try {
      checkCanCommit();
    } catch (RoutingException | SQLException refused) {
      rollback();
      throw refused;
    }
    end(true);
  }

  void rollback() throws SQLException {
    end(false);
  }

  private void end(boolean commit) throws SQLException {
    if (home != null) {
      home.end(commit);
    }
    written = false;
    homeUsed = false;
    doom = null;
    readOutside.clear();
    returnIdleLoans();
  }

  Savepoint savepoint(@Nullable String name) throws SQLException {
    if (mode.autoCommit()) {
      throw new SQLException("A savepoint needs a transaction: turn auto-commit off.");
    }
    if (home == null) {
      return new Mark(null, null, name);
    }
    return new Mark(
        home,
        name == null ? home.connection.setSavepoint() : home.connection.setSavepoint(name),
        name);
  }

  void rollback(Savepoint savepoint) throws SQLException {
    Mark mark = Mark.of(savepoint);
    if (home != null && home.equals(mark.binding())) {
      home.connection.rollback(mark.physical());
    } else if (home != null) {
      // All that this connection has done came after the savepoint.
      home.end(false);
      written = false;
    }
  }

  void release(Savepoint savepoint) throws SQLException {
    Mark mark = Mark.of(savepoint);
    if (home != null && home.equals(mark.binding())) {
      home.connection.releaseSavepoint(mark.physical());
    }
  }

  /** Rolls back what is open, and gives every connection back even if one fails. */
  void close() throws SQLException {
    Binding next = home != null ? home : loans.isEmpty() ? null : loans.remove(loans.size() - 1);
    home = null;
    if (next != null) {
      try {
        next.rollBackAndRelease();
      } finally {
        close();
      }
    }
  }

  /** A savepoint of the logical connection, which may be older than any physical one. */
  private record Mark(
      @Nullable Binding binding, @Nullable Savepoint physical, @Nullable String name)
      implements Savepoint {
    static Mark of(Savepoint savepoint) throws SQLException {
      if (savepoint instanceof Mark mark) {
        return mark;
      }
      throw new SQLException("The savepoint was not set on a routed connection.");
    }

    @Override
    public int getSavepointId() {
      return System.identityHashCode(this);
    }

    @Override
    public String getSavepointName() throws SQLException {
      if (name == null) {
        throw new SQLException("The savepoint has no name.");
      }
      return name;
    }
  }
}

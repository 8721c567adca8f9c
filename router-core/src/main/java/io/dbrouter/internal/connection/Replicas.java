package io.dbrouter.internal.connection;

import io.dbrouter.internal.record.RecordTable;
import io.dbrouter.internal.record.RecordTable.Stored;
import io.dbrouter.internal.record.RecordWatch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The replicas of one database. They take turns, and each is tested before it serves. */
public final class Replicas {
  private static final int PING_SECONDS = 2;

  private final List<Replica> all;
  private final String databaseName;
  private final boolean recorded;
  private final @Nullable RecordWatch watch;
  private final AtomicInteger turn = new AtomicInteger();

  /**
   * @param recorded whether the shards keep layout records
   * @param watch null for a database that keeps none
   */
  Replicas(String databaseName, List<Pools> pools, boolean recorded, @Nullable RecordWatch watch) {
    this.all =
        IntStream.range(0, pools.size())
            .mapToObj(i -> new Replica(databaseName + ".replicas[" + i + "]", pools.get(i)))
            .toList();
    this.databaseName = databaseName;
    this.recorded = recorded;
    this.watch = watch;
  }

  public List<Replica> all() {
    return all;
  }

  /**
   * Null if the primary must serve. It does during a move, when a replica may lack rows although
   * its record is the latest.
   *
   * @param earlier the one that the transaction has read, so that it does not go back in time
   */
  @Nullable Binding open(
      Database database, Mode mode, boolean fromReserve, @Nullable Replica earlier)
      throws SQLException {
    List<Replica> usable = all.stream().filter(each -> each.state() == Replica.State.UP).toList();
    if (usable.isEmpty()) {
      return null;
    }
    keepRecordFresh(database);
    int first =
        earlier != null && usable.contains(earlier)
            ? usable.indexOf(earlier)
            : turn.getAndIncrement();
    for (int i = 0; i < usable.size() && !isMoving(); i++) {
      Replica replica = usable.get(Math.floorMod(first + i, usable.size()));
      Connection connection = replica.connect(fromReserve, own -> test(own, database));
      if (connection != null && isMoving()) { // as the test has just found
        connection.close();
      } else if (connection != null) {
        replica.countUse();
        return new Binding(database, connection, mode, replica);
      }
    }
    return null;
  }

  private boolean isMoving() {
    return watch != null && watch.standing().state().isLive();
  }

  /** Only the primary can tell that a move has begun. */
  void keepRecordFresh(Database primary) throws SQLException {
    if (watch != null && watch.isDue()) {
      try (Connection connection = primary.borrow()) {
        connection.setAutoCommit(true);
        watch.reread(connection);
      }
    }
  }

  /** Finds the replica's state without waiting for a caller. */
  public void probe(Database primary, Replica replica) throws SQLException {
    Connection connection = replica.connect(true, own -> test(own, primary));
    if (connection != null) {
      connection.close();
    }
  }

  private Replica.State test(Connection replica, Database database) throws SQLException {
    if (!recorded) {
      return replica.isValid(PING_SECONDS) ? Replica.State.UP : Replica.State.DOWN;
    }
    Stored own = RecordTable.read(replica, databaseName);
    if (watch == null) {
      return own == null ? Replica.State.UP : Replica.State.FOREIGN;
    }
    if (own != null && own.record().number() != watch.number()) {
      return Replica.State.FOREIGN;
    } else if (!Objects.equals(own, watch.stored())) { // it may be ahead of what was last read
      watch.distrust();
      keepRecordFresh(database);
    }
    Stored primary = watch.stored();
    if (Objects.equals(own, primary)) {
      return Replica.State.UP;
    }
    return own == null || (primary != null && own.revision() < primary.revision())
        ? Replica.State.BEHIND
        : Replica.State.FOREIGN;
  }
}

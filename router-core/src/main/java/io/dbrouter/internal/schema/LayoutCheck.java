package io.dbrouter.internal.schema;

import io.dbrouter.internal.connection.Database;
import io.dbrouter.internal.connection.Work;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.ShardMap;
import io.dbrouter.internal.placement.Table;
import io.dbrouter.internal.placement.Tables;
import io.dbrouter.internal.record.LayoutRecord;
import io.dbrouter.internal.record.LayoutRecord.State;
import io.dbrouter.internal.record.RecordTable;
import io.dbrouter.internal.record.RecordTable.Stored;
import io.dbrouter.internal.record.RecordedLayout;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * At start-up, compares the configuration with each database's record, and writes what is missing.
 */
public final class LayoutCheck {
  private static final Logger log = LoggerFactory.getLogger(LayoutCheck.class);

  private final ShardMap map;
  private final RecordedLayout layout;
  private final Duration trust;
  private final List<Database> databases;
  private final boolean allAnswer;
  private final PlainTableCheck plainTables;

  /**
   * {@code reachable} holds the databases that answer, with the shards in order. {@code allAnswer}
   * counts the default database too, since a plain table may lie there.
   */
  public LayoutCheck(ShardMap map, Duration trust, List<Database> reachable, boolean allAnswer) {
    this.map = map;
    this.layout = RecordedLayout.of(map);
    this.trust = trust;
    this.databases = reachable.stream().filter(Database::isShard).toList();
    this.allAnswer = allAnswer;
    this.plainTables = new PlainTableCheck(map, reachable);
  }

  /**
   * {@code meanwhile} runs once nothing disagrees. If it fails, the start leaves no record behind.
   */
  public void run(Runnable meanwhile) {
    boolean writes = verify();
    meanwhile.run();
    if (writes) {
      writeAll();
    }
  }

  /** Returns whether there is something to record. */
  private boolean verify() {
    Map<Database, LayoutRecord> records = readAll();
    if (records.size() < databases.size() && !records.isEmpty()) {
      records = readAll(); // another instance may have written the rest since the first were read
    }
    Collection<LayoutRecord> found = records.values();
    warnOfUnlisted(found);
    plainTables.run(
        table -> !databases.isEmpty() && found.stream().noneMatch(record -> lists(record, table)));
    List<Table> unrecorded =
        map.tables().listed().stream()
            .filter(
                table ->
                    found.size() < databases.size()
                        || !found.stream().allMatch(record -> lists(record, table)))
            .toList();
    if (found.size() == databases.size()
        && unrecorded.isEmpty()
        && found.stream().allMatch(record -> record.state() == State.ACTIVE)) {
      return false;
    }
    RowSample sample = new RowSample(map, unrecorded);
    databases.forEach(
        database ->
            on(
                database,
                connection -> {
                  sample.take(database, connection);
                  return sample;
                }));
    checkNoneIsReplaced(records, sample);
    sample.judge();
    if (!allAnswer) {
      log.warn(
          "The layout is not recorded in full, since a database cannot be reached. The next start tries again.");
    } else if (map.tables().listsNone() && found.isEmpty() && sample.hasRows()) {
      log.warn(
          "The layout is not recorded, since the stored rows cannot be checked against it. List db-router.tables.");
    } else {
      return true;
    }
    return false;
  }

  private static boolean lists(LayoutRecord record, Table table) {
    return record.layout().tables().containsKey(Tables.fold(table.name()));
  }

  private Map<Database, LayoutRecord> readAll() {
    Map<Database, LayoutRecord> records = new HashMap<>();
    for (Database database : databases) {
      on(database, connection -> readAgreeing(database, connection))
          .ifPresent(stored -> records.put(database, stored.record()));
    }
    return records;
  }

  private Optional<Stored> readAgreeing(Database database, Connection connection)
      throws SQLException {
    Optional<Stored> stored = Optional.ofNullable(RecordTable.read(connection, database.name()));
    stored
        .flatMap(each -> each.record().objection(database.name(), database.index() + 1, layout))
        .ifPresent(
            objection -> {
              throw objection;
            });
    return stored;
  }

  private void warnOfUnlisted(Collection<LayoutRecord> records) {
    List<String> unlisted =
        records.stream()
            .flatMap(record -> record.layout().tables().keySet().stream())
            .distinct()
            .filter(name -> map.tables().find(name) == null)
            .toList();
    if (!unlisted.isEmpty()) {
      log.warn(
          "The databases record {} as sharded, but db-router.tables does not, so statements on them go to the default database.",
          unlisted);
    }
  }

  /**
   * An empty database among recorded ones is a wrong URL, whose users' rows would seem to be gone.
   */
  private void checkNoneIsReplaced(Map<Database, LayoutRecord> records, RowSample sample) {
    boolean wasComplete =
        records.values().stream().anyMatch(record -> record.state() == State.ACTIVE);
    for (Database database : databases) {
      if (wasComplete
          && !records.containsKey(database)
          && sample.hasRows()
          && !sample.hasRows(database)) {
        throw new Misconfiguration(
            database + " has no layout record and no rows, though the other databases have both.",
            "Correct db-router.datasources."
                + database
                + ".url. If it is meant to be empty, delete the row of "
                + RecordTable.NAME
                + " in every database.");
      }
    }
  }

  /**
   * In order, so that of several instances that disagree, all but one stop at the first database.
   */
  private void writeAll() {
    List<Database> founded = new ArrayList<>();
    try {
      for (Database database : databases) {
        if (on(database, connection -> found(database, connection))) {
          founded.add(database);
        }
        on(database, connection -> readAgreeing(database, connection));
      }
    } catch (Misconfiguration e) {
      if (e.getCause() == null) { // a disagreement, so what was written may be wrong
        founded.forEach(database -> withdraw(database, e));
      }
      throw e;
    }
    databases.forEach(database -> on(database, connection -> activate(database, connection)));
    log.info("The databases now record the layout [{}].", layout);
  }

  private static void withdraw(Database database, Misconfiguration reason) {
    try (Connection connection = database.connect()) {
      connection.setAutoCommit(true);
      RecordTable.delete(connection);
    } catch (SQLException e) {
      reason.addSuppressed(e);
    }
  }

  private boolean found(Database database, Connection connection) throws SQLException {
    return readAgreeing(database, connection).isEmpty()
        && RecordTable.insert(
            connection,
            database.name(),
            new LayoutRecord(database.index() + 1, layout, trust, State.FOUNDING, null));
  }

  private LayoutRecord activate(Database database, Connection connection) throws SQLException {
    while (true) {
      Stored stored =
          readAgreeing(database, connection)
              .orElseThrow(
                  () ->
                      new Misconfiguration(
                          "The layout record of "
                              + database
                              + " was withdrawn by an instance with another configuration.",
                          "Configure all instances alike, and start again."));
      LayoutRecord active =
          stored.record().settledAs(State.ACTIVE, stored.record().layout().withTablesOf(layout));
      if (active.equals(stored.record()) || RecordTable.replace(connection, stored, active)) {
        return active;
      }
    }
  }

  private static <T> T on(Database database, Work<T> work) {
    try {
      return work.on(database);
    } catch (SQLException e) {
      throw new Misconfiguration(
          "The layout record of " + database + " cannot be checked or written: " + e.getMessage(),
          "Grant SELECT, INSERT, UPDATE and DELETE on "
              + RecordTable.NAME
              + ", after creating it if the account may not ("
              + RecordTable.DDL
              + "). Or go without its protection, with db-router.layout-record: false.",
          e);
    }
  }
}

package io.dbrouter.internal.connection;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.placement.Period;
import io.dbrouter.internal.placement.PeriodTable;
import io.dbrouter.internal.plan.TimeColumn;
import io.dbrouter.internal.sql.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates the tables of periods, for all sessions. It needs no thread: the first call in each
 * period creates the next one's table.
 */
public final class PeriodTables {
  private static final Logger log = LoggerFactory.getLogger(PeriodTables.class);
  private static final Duration TRY_AGAIN = Duration.ofMinutes(1);

  private final Map<String, Definition> definitions = new ConcurrentHashMap<>();
  private final Map<Site, TimeColumn> columns = new ConcurrentHashMap<>();
  private final Map<Site, Upkeep> upkeep = new ConcurrentHashMap<>();

  /** A schema script's statements for one table. They skip what exists. */
  public interface Definition {
    void apply(Connection connection, String database, String suffix) throws SQLException;
  }

  /** One table by period in one database. */
  record Site(PeriodTable table, Database database) {}

  /** In which period the tables were last seen to, and whether the present one then existed. */
  private record Upkeep(LocalDate present, boolean done, long when) {}

  /** From now on, new tables are made by this. It also brings those that exist up to date. */
  public void define(PeriodTable table, Definition definition, List<Database> databases)
      throws SQLException {
    definitions.put(table.name(), definition);
    for (Database database : databases) {
      Site site = new Site(table, database);
      Work<Boolean> work =
          connection -> {
            for (LocalDate period : list(connection, site).keySet()) {
              definition.apply(connection, database.name(), table.period().suffix(period));
            }
            return true;
          };
      work.on(database);
      forget();
      start(table, database);
    }
  }

  /** Checks the column, and creates the tables ahead, unless nothing tells their shape yet. */
  public void start(PeriodTable table, Database database) throws SQLException {
    Site site = new Site(table, database);
    Work<Boolean> work =
        connection -> {
          if (!definitions.containsKey(table.name()) && list(connection, site).isEmpty()) {
            return false;
          }
          createAhead(connection, site, table.period().start(table.period().today()));
          readColumn(connection, site);
          return true;
        };
    work.on(database);
  }

  /** After a sign that a table has been dropped or changed. */
  public void forget() {
    upkeep.clear();
    columns.clear();
  }

  /** Whether the period is the present one, and its table is known to exist. */
  boolean isReady(Site site, LocalDate period) {
    Upkeep last = upkeep.get(site);
    return last != null && last.done() && last.present().equals(period);
  }

  /** Once in each period. A failure must not fail a call that does not need those tables. */
  void keepUp(Session session, Site site) {
    Period period = site.table().period();
    LocalDate present = period.start(period.today());
    Upkeep last = upkeep.get(site);
    if (last != null
        && last.present().equals(present)
        && (last.done() || System.nanoTime() - last.when() < TRY_AGAIN.toNanos())) {
      return;
    }
    upkeep.put(site, new Upkeep(present, false, System.nanoTime()));
    try {
      Inquiries.outside(
          session, site.database(), connection -> createAhead(connection, site, present));
    } catch (SQLException | Misconfiguration e) {
      log.warn(
          "The next tables of {} cannot be created in {}: {}",
          site.table().name(),
          site.database(),
          e.getMessage());
    }
  }

  private boolean createAhead(Connection connection, Site site, LocalDate present)
      throws SQLException {
    if (!definitions.containsKey(site.table().name()) && list(connection, site).isEmpty()) {
      return false;
    }
    for (int i = 0; i <= Period.AHEAD; i++) {
      create(connection, site, site.table().period().plus(present, i));
    }
    upkeep.put(site, new Upkeep(present, true, System.nanoTime()));
    return true;
  }

  /** On a connection outside any transaction. Returns the periods that then have tables. */
  NavigableMap<LocalDate, String> create(Connection connection, Site site, LocalDate period)
      throws SQLException {
    NavigableMap<LocalDate, String> existing = list(connection, site);
    if (existing.containsKey(period)) {
      return existing;
    }
    PeriodTable table = site.table();
    Dialect dialect = site.database().dialect();
    Definition definition = definitions.get(table.name());
    String suffix = table.period().suffix(period);
    if (definition == null && existing.isEmpty()) {
      throw new Misconfiguration(
          site.database()
              + " has no table of "
              + table.name()
              + ", so nothing tells the shape of a new one.",
          "Create "
              + table.name()
              + suffix
              + ", or describe "
              + table.name()
              + " in db-router.schema.");
    }
    try {
      PeriodDdl.patiently(
          connection,
          dialect,
          own -> {
            if (definition != null) {
              definition.apply(own, site.database().name(), suffix);
            } else {
              String model = existing.lastEntry().getValue();
              PeriodDdl.copy(
                  own, dialect, model, model.substring(0, table.name().length()) + suffix);
            }
            return true;
          });
      log.info("{} now has {}{}.", site.database(), table.name(), suffix);
    } catch (SQLException e) {
      if (!list(connection, site).containsKey(period)) { // else another instance was faster
        throw e;
      }
    }
    return list(connection, site);
  }

  static NavigableMap<LocalDate, String> list(Connection connection, Site site)
      throws SQLException {
    return PeriodDdl.list(connection, site.database().dialect(), site.table());
  }

  @Nullable TimeColumn knownColumn(Site site) {
    return columns.get(site);
  }

  /** From the latest table, which is the last that an operator would drop. */
  TimeColumn readColumn(Connection connection, Site site) throws SQLException {
    Period period = site.table().period();
    NavigableMap<LocalDate, String> existing = list(connection, site);
    existing =
        existing.isEmpty() ? create(connection, site, period.start(period.today())) : existing;
    TimeColumn column =
        TimeColumnReader.read(
            connection, site.database().dialect(), site.table(), existing.lastEntry().getValue());
    columns.put(site, column);
    return column;
  }
}

package io.dbrouter.cli.schema;

import io.dbrouter.cli.db.DatabaseFailure;
import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.internal.schema.PlainTable;
import io.dbrouter.internal.topology.BroadcastTable;
import io.dbrouter.internal.topology.Tables;
import io.dbrouter.internal.topology.Topology;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Searches the databases of a yml for {@linkplain PlainTable plain tables} with rows. */
public final class HiddenRows {
  private final Topology topology;
  private final List<Site> shards;
  private final Set<String> excepted;
  private final Remarks faults;
  private final Remarks warnings;

  private HiddenRows(
      Topology topology,
      List<Site> shards,
      Set<String> excepted,
      Remarks faults,
      Remarks warnings) {
    this.topology = topology;
    this.shards = shards;
    this.excepted = excepted;
    this.faults = faults;
    this.warnings = warnings;
  }

  /** Searches the shards and the default database. It passes over the tables in {@code except}. */
  public static void find(
      ConfigFile yml,
      List<Site> shards,
      Collection<SiteTable> except,
      Remarks faults,
      Remarks warnings) {
    // By name, since the default database is opened anew.
    Set<String> excepted = except.stream().map(SiteTable::toString).collect(Collectors.toSet());
    HiddenRows search = new HiddenRows(yml.topology(), shards, excepted, faults, warnings);
    shards.forEach(site -> search.in(site, site.number() - 1));
    try (Sites listed = Sites.of(Endpoint.allOf(yml))) {
      // The default database comes last. It may be a shard under another URL.
      listed.all().stream()
          .skip(yml.topology().databases().size())
          .filter(site -> shards.stream().map(Site::identity).noneMatch(site.identity()::equals))
          .forEach(site -> search.in(site, -1));
    } catch (DatabaseFailure e) {
      warnings.add("The search for plain tables with rows has failed on " + e.getMessage());
    }
  }

  private void in(Site site, int index) {
    for (PlainTable plain :
        site.call(connection -> PlainTable.find(topology, connection, site.name(), index))) {
      SiteTable place = new SiteTable(site, Tables.fold(plain.table().name()));
      if (excepted.contains(place.toString())) {
        continue;
      }
      if (plain.table() instanceof BroadcastTable
          && new SiteTable(shards.get(0), place.name()).hasRows()) {
        warnings.add(
            "plain",
            place
                + " is no copy of the broadcast table, so no write reaches it. Rename it, or drop it.");
      } else {
        faults.add("plain", plain.problem() + " " + plain.remedy());
      }
    }
  }
}

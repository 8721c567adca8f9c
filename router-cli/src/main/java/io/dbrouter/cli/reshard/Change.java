package io.dbrouter.cli.reshard;

import static java.util.Objects.requireNonNullElse;

import io.dbrouter.cli.db.Endpoint;
import io.dbrouter.cli.db.Site;
import io.dbrouter.cli.db.Sites;
import io.dbrouter.cli.schema.Placing;
import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.ConfigFile;
import io.dbrouter.internal.record.RecordedLayout;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An old and a new layout, with the databases of both. A database keeps its number. */
record Change(ConfigFile from, ConfigFile to, Sites sites, List<TableMove> tables)
    implements AutoCloseable {
  static Change of(ConfigFile from, ConfigFile to) {
    List<Endpoint> before = Endpoint.shardsOf(from);
    List<Endpoint> after = Endpoint.shardsOf(to);
    if (before.get(0).dialect() != after.get(0).dialect()) {
      throw new BadInput(
          "The two layouts use different kinds of database. Rows move only within one kind.");
    }
    Sites sites =
        Sites.of(Stream.concat(after.stream(), before.stream().skip(after.size())).toList());
    List<TableMove> tables =
        to.map().tables().listed().stream()
            .map(
                table ->
                    new TableMove(
                        Placing.of(
                            requireNonNullElse(from.map().tables().find(table.name()), table),
                            from.map(),
                            sites.all()),
                        Placing.of(table, to.map(), sites.all()),
                        List.of()))
            .toList();
    return new Change(from, to, sites, tables);
  }

  /** Refuses a name that stands for one database in the old yml and another in the new. */
  void checkSameDatabases(List<Site> reachable) {
    List<Endpoint> before = Endpoint.shardsOf(from);
    for (Site site : reachable) {
      if (isOld(site) && isNew(site)) {
        try (Site old = new Site(before.get(site.number() - 1), site.number())) {
          if (!old.identity().equals(site.identity())) {
            throw new BadInput(
                site
                    + " is one database in "
                    + from.file()
                    + " and another in "
                    + to.file()
                    + ". Keep the order of the databases, and add or remove at the end.");
          }
        }
      }
    }
    new Sites(reachable).checkDistinct();
  }

  /** The part of this change that lies in some databases. It cannot tell where a key belongs. */
  Change within(List<Site> some) {
    UnaryOperator<Placing> part =
        whole ->
            new Placing(
                whole.table(),
                whole.placement(),
                whole.places().stream().filter(place -> some.contains(place.site())).toList());
    return new Change(
        from,
        to,
        new Sites(some),
        tables.stream()
            .map(
                table ->
                    new TableMove(
                        part.apply(table.from()),
                        part.apply(table.to()),
                        table.earlier().stream()
                            .filter(place -> some.contains(place.site()))
                            .toList()))
            .toList());
  }

  List<Site> all() {
    return sites.all();
  }

  boolean isOld(Site site) {
    return site.number() <= from.map().layout().dbCount();
  }

  boolean isNew(Site site) {
    return site.number() <= to.map().layout().dbCount();
  }

  /** The tables whose rows move. */
  List<TableMove> keyed() {
    return tables.stream().filter(table -> table.to().hasKey()).toList();
  }

  RecordedLayout oldLayout() {
    return RecordedLayout.of(from.map());
  }

  RecordedLayout newLayout() {
    return RecordedLayout.of(to.map());
  }

  @Override
  public void close() {
    sites.close();
  }
}

package io.dbrouter.cli.db;

import io.dbrouter.cli.support.BadInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Databases in the order of their numbers, closed together. */
public record Sites(List<Site> all) implements AutoCloseable {
  public static Sites of(List<Endpoint> endpoints) {
    return new Sites(
        IntStream.range(0, endpoints.size())
            .mapToObj(i -> new Site(endpoints.get(i), i + 1))
            .toList());
  }

  public Site named(String name) {
    return all.stream().filter(site -> site.name().equals(name)).findFirst().orElseThrow();
  }

  /** Refuses one database under two names, however their URLs are spelled. */
  public void checkDistinct() {
    Map<String, Site> seen = new HashMap<>();
    for (Site site : all) {
      Site twin = seen.putIfAbsent(site.identity(), site);
      if (twin != null) {
        throw new BadInput(twin + " and " + site + " are the same database. Correct their URLs.");
      }
    }
  }

  @Override
  public void close() {
    all.forEach(Site::close);
  }
}

package io.dbrouter.benchmarks.harness;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/** Runs a case before it is timed, and reads what it did from the physical tables. */
record Proof(Shards shards, Calls calls) {
  /** Further orders have negative ids, and so never count as new rows. */
  static void fill(Store store, int ordersOfUser) {
    for (long each = 1; each <= Calls.USERS; each++) {
      long user = each;
      List<Order> rows =
          LongStream.range(user == 1 ? 1 : 0, ordersOfUser) // the start has stored one
              .mapToObj(n -> new Order(user - n * 2 * Calls.USERS, user))
              .toList();
      if (!rows.isEmpty()) {
        store.call(user, orders -> orders.addAll(new Batch(user, rows)));
      }
    }
  }

  boolean holds(String benchmark) {
    return switch (benchmark) {
      case "select" -> isWhole(calls.select());
      case "selectUnannotated" -> isWhole(calls.selectUnannotated());
      case "selectOneUser" -> isWhole(calls.selectOneUser());
      case "dynamicSql" -> isWhole(calls.dynamicSql().get(0));
      case "insert" -> stores(1, calls::insert);
      case "transaction" -> stores(1, () -> calls.transaction() - 1);
      case "insert100" -> stores(100, calls::insert100);
      case "insert1000" -> stores(1_000, calls::insert1000);
      case "insert10000" -> stores(10_000, calls::insert10000);
      case "insertMixedKeys" -> stores(Calls.USERS, calls::insertMixedKeys);
      case "insertMixedBatch" -> stores(Calls.USERS, calls::insertMixedBatch);
      case "page" -> calls.page().stream().map(Order::getId).toList().equals(page());
      case "groupedCount" ->
          calls.groupedCount().stream()
              .map(group -> group.getNote() + "=" + group.getTotal())
              .toList()
              .toString()
              .equals(
                  shards.rows("note").stream()
                      .collect(groupingBy(note -> note, TreeMap::new, counting()))
                      .entrySet()
                      .toString());
      default -> false;
    };
  }

  private static boolean isWhole(Order found) {
    return found.getTotal() == new Order(0, found.getId()).getTotal();
  }

  private List<Long> page() {
    return shards.rows("id, user_id").stream()
        .map(row -> row.split(" ", -1))
        .map(row -> new Order(Long.parseLong(row[0]), Long.parseLong(row[1])))
        .sorted(Comparator.comparingLong(Order::getTotal).reversed().thenComparing(Order::getId))
        .skip(20)
        .limit(20)
        .map(Order::getId)
        .toList();
  }

  /** Each user must still lie in one table, and few tables may be empty. */
  private boolean stores(int count, IntSupplier call) {
    int before = shards.rows("id").size();
    boolean isCounted = call.getAsInt() == count && shards.rows("id").size() == before + count;
    List<Integer> users = new ArrayList<>();
    shards.forEachTable(
        (database, table) ->
            users.add(Set.copyOf(database.rows("SELECT user_id FROM " + table)).size()));
    shards.removeNewRows();
    return isCounted
        && users.stream().mapToInt(each -> each).sum() == Calls.USERS
        && users.stream().filter(each -> each == 0).count() <= users.size() / 10;
  }
}

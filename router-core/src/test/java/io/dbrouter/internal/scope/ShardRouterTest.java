package io.dbrouter.internal.scope;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.RoutingException;
import io.dbrouter.Shard;
import io.dbrouter.ShardRouter;
import io.dbrouter.internal.topology.Hashes;
import io.dbrouter.internal.topology.KeyCase;
import io.dbrouter.internal.topology.Layout;
import io.dbrouter.internal.topology.Names;
import io.dbrouter.internal.topology.Placement;
import io.dbrouter.internal.topology.ShardMap;
import io.dbrouter.internal.topology.Tables;
import io.dbrouter.internal.topology.Topology;
import io.dbrouter.internal.traffic.Traffic;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ShardRouterTest {
  private static final Shard OF_0 = new Shard("db01", "_003");
  private static final Shard OF_1 = new Shard("db02", "_003");

  private final ShardRouter router = router();

  private static ShardRouter router() {
    Placement placement =
        new Placement(new Layout(2, 4), Hashes.named("jump", Hashes.builtIn(1)), KeyCase.EXACT);
    Names names = Names.of(placement.layout());
    ShardMap map = new ShardMap(placement, names, new Tables(List.of(), names));
    return new ThreadShardRouter("", new Routes(Topology.of(map)), new Traffic(1, 1));
  }

  @AfterEach
  void noRouteIsLeft() {
    assertThat(router.current()).isEmpty();
  }

  @Test
  void theInnerRouteWinsAndTheOuterComesBack() {
    assertThat(router.locate(0)).isEqualTo(OF_0);
    router.run(
        0,
        () -> {
          assertThat(router.call(1, router::current)).contains(OF_1);
          assertThat(router.call(OF_1, router::current)).contains(OF_1);
          assertThat(router.current()).contains(OF_0);
        });
  }

  @Test
  void aRouteEndsWhateverIsThrown() {
    Error error = new StackOverflowError();

    assertThatThrownBy(
            () ->
                router.run(
                    0,
                    () -> {
                      throw error;
                    }))
        .isSameAs(error);
  }

  @Test
  void closingAScopeEndsThoseLeftOpenInsideIt() {
    ShardRouter.Scope outer = router.open(0);
    ShardRouter.Scope inner = router.open(OF_1);
    outer.close();
    inner.close();

    assertThat(router.current()).isEmpty();
  }

  @Test
  void aScopeBelongsToItsThread() {
    try (ShardRouter.Scope scope = router.open(0)) {
      assertThat(CompletableFuture.supplyAsync(router::current).join()).isEmpty();
      assertThat(CompletableFuture.supplyAsync(router.carryCall(router::current)).join())
          .contains(OF_0);
      assertThatThrownBy(CompletableFuture.runAsync(scope::close)::join)
          .hasMessageContaining("closed on another");
    }
  }

  @Test
  void walksAllShardsAndAllDatabases() {
    List<Shard> shards = new ArrayList<>();
    List<String> databases = new ArrayList<>();
    router.forEachShard(shard -> shards.add(router.current().filter(shard::equals).orElseThrow()));
    router.forEachDatabase(databases::add);

    assertThat(shards)
        .hasSize(8)
        .doesNotHaveDuplicates()
        .startsWith(new Shard("db01", "_000"))
        .endsWith(OF_1);
    assertThat(databases).containsExactly("db01", "db02");
  }

  @Test
  void refusesAShardThatDoesNotExist() {
    assertThatThrownBy(() -> router.run(new Shard("db03", "_000"), () -> {}))
        .isInstanceOf(RoutingException.class)
        .hasMessageContaining("db03");
  }
}

package io.dbrouter.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.DBRouter;
import io.dbrouter.internal.topology.Keys;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Param;
import org.junit.jupiter.api.Test;

class KeyRulesTest {
  record Order(long id, String userId) {}

  record Basket(Order order) {}

  static class Bean {
    public Long getUserId() {
      return 7L;
    }
  }

  interface Methods {
    @DBRouter(key = "userId")
    void lone(long anyName);

    @DBRouter(key = "userId")
    void later(long id, String userId);

    @DBRouter(key = "uid")
    void renamed(long id, @Param("uid") String userId);

    @DBRouter(key = "userId")
    void inRecord(int limit, Order order);

    @DBRouter(key = "userId")
    void inBean(Bean bean);

    @DBRouter(key = "userId")
    void inMap(Map<String, Object> values);

    @DBRouter(key = "basket.order.userId")
    void fromParameter(Basket basket);

    @DBRouter(key = "order.userId")
    void fromProperty(Basket basket);

    @DBRouter(key = "order.userId")
    void throughMap(Map<String, Object> values);

    @DBRouter(key = "userId")
    void nameWins(Order order, String userId);

    @DBRouter
    void byDefault(int limit, Order order);

    @DBRouter(key = "userId")
    void twoMaps(Map<String, Object> one, Map<String, Object> other);
  }

  interface Base<T> {
    void save(T row);
  }

  @DBRouter(key = "userId")
  interface Typed extends Base<Order> {
    void byId(long id);

    @DBRouter(key = "id")
    void overriding(long id, String userId);
  }

  interface Mistyped {
    @DBRouter(key = "order.usrId")
    void save(Order order);
  }

  interface Ambiguous {
    @DBRouter(key = "userId")
    void swap(Order one, Order other);
  }

  interface NoKeyType {
    @DBRouter(key = "order")
    void save(Basket basket);
  }

  static class Final {
    @DBRouter(key = "userId")
    final void save(Order order) {}
  }

  private final KeyRules rules = new KeyRules("userId", List.of());

  private String key(Class<?> type, String name, Object... args) {
    Method method =
        Stream.of(type.getMethods())
            .filter(each -> each.getName().equals(name))
            .findFirst()
            .orElseThrow();
    return rules.demands(type, method).rule().keyOf(args);
  }

  @Test
  void findsTheKeyInAnyArgumentAtAnyDepth() {
    Order order = new Order(1, "ann");

    assertThat(key(Methods.class, "lone", 42L)).isEqualTo("42");
    assertThat(key(Methods.class, "later", 1L, "ann")).isEqualTo("ann");
    assertThat(key(Methods.class, "renamed", 1L, "ann")).isEqualTo("ann");
    assertThat(key(Methods.class, "inRecord", 5, order)).isEqualTo("ann");
    assertThat(key(Methods.class, "inBean", new Bean())).isEqualTo("7");
    assertThat(key(Methods.class, "inMap", Map.of("userId", 7))).isEqualTo("7");
    assertThat(key(Methods.class, "fromParameter", new Basket(order))).isEqualTo("ann");
    assertThat(key(Methods.class, "fromProperty", new Basket(order))).isEqualTo("ann");
    assertThat(key(Methods.class, "throughMap", Map.of("order", order))).isEqualTo("ann");
    assertThat(key(Methods.class, "nameWins", order, "bob")).isEqualTo("bob");
    assertThat(key(Methods.class, "byDefault", 5, order)).isEqualTo("ann");
  }

  @Test
  void underATypesAnnotationTheNameMustMatch() {
    assertThat(key(Typed.class, "byId", 1L)).isNull();
    assertThat(key(Typed.class, "save", new Order(1, "ann"))).isEqualTo("ann");
    assertThat(key(Typed.class, "overriding", 1L, "ann")).isEqualTo("1");
  }

  @Test
  void refusesAtStartUpWhatTheTypesRuleOut() {
    assertThatThrownBy(() -> rules.check(Mistyped.class))
        .hasMessageContainingAll("Mistyped.save", "order.usrId", "{id, userId}");
    assertThatThrownBy(() -> rules.check(Ambiguous.class))
        .hasMessageContainingAll("ambiguous", "'one.userId'");
    assertThatThrownBy(() -> rules.check(NoKeyType.class)).hasMessageContaining(Keys.TYPES);
    assertThatThrownBy(() -> rules.check(Final.class)).hasMessageContaining("would be ignored");
  }

  @Test
  void refusesAtTheCallWhatOnlyValuesTell() {
    assertThatThrownBy(() -> key(Methods.class, "inMap", Map.of("user_id", 7)))
        .hasMessageContaining("{user_id}");
    assertThatThrownBy(
            () -> key(Methods.class, "twoMaps", Map.of("userId", 1), Map.of("userId", 2)))
        .hasMessageContaining("ambiguous");
    assertThatThrownBy(() -> key(Methods.class, "later", 1L, "")).hasMessageContaining("is empty");
    assertThatThrownBy(() -> key(Methods.class, "fromProperty", new Basket(null)))
        .hasMessageContaining("is null");
    assertThatThrownBy(() -> key(Methods.class, "inRecord", 5, null))
        .hasMessageContaining("is null");
  }
}

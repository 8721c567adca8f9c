package io.dbrouter.internal.key;

import io.dbrouter.AllShards;
import io.dbrouter.DBRouter;
import io.dbrouter.internal.error.Misconfiguration;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link KeyRule} of each routed method, and remembers it. */
public final class KeyRules {
  private final String defaultKey;
  private final Map<Class<?>, Map<Method, Optional<KeyRule>>> known = new ConcurrentHashMap<>();

  /** {@code defaultKey} is empty if there is none. */
  public KeyRules(String defaultKey) {
    this.defaultKey = defaultKey;
  }

  /** Whether either annotation stands anywhere on the type, its methods or their ancestors. */
  public static boolean isRouted(Class<?> type) {
    List<Class<?>> ancestry = Declarations.ancestry(type);
    return Declarations.nearest(DBRouter.class, ancestry) != null
        || annotatedMethods(ancestry).findAny().isPresent();
  }

  private static Stream<Method> annotatedMethods(List<Class<?>> types) {
    return types.stream()
        .filter(type -> !type.getName().startsWith("java."))
        .flatMap(type -> Stream.of(type.getDeclaredMethods()))
        .filter(
            method ->
                Declarations.nearest(DBRouter.class, List.of(method)) != null
                    || hasAllShards(List.of(method)));
  }

  private static boolean hasAllShards(List<Method> declarations) {
    return Declarations.nearest(AllShards.class, declarations) != null;
  }

  public static boolean isAllShards(Class<?> type, Method method) {
    return hasAllShards(Declarations.of(type, method).all());
  }

  /** Resolves every routed method of the type now, so that a bad path fails at start-up. */
  public void check(Class<?> type) {
    List<Method> annotated = annotatedMethods(Declarations.ancestry(type)).toList();
    for (Method method : annotated) {
      if (hasAllShards(List.of(method))
          && (!Modifier.isAbstract(method.getModifiers())
              || !(type.isInterface() || Proxy.isProxyClass(type))
              || Declarations.nearest(DBRouter.class, List.of(method)) != null)) {
        throw new Misconfiguration(
            "@AllShards on "
                + method.getDeclaringClass().getSimpleName()
                + "."
                + method.getName()
                + " would be ignored.",
            "Put it on a mapper method that has a statement and no @DBRouter. Elsewhere, use ShardRouter.forEachShard.");
      }
      if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0) {
        throw new Misconfiguration(
            "@DBRouter on "
                + method.getDeclaringClass().getSimpleName()
                + "."
                + method.getName()
                + " would be ignored: no proxy sees a call of a private, static or final method.",
            "Make the method overridable, or use ShardRouter inside it.");
      }
    }
    Stream.concat(annotated.stream(), Stream.of(type.getMethods()))
        .forEach(method -> find(type, method));
  }

  /** The method's rule, or null if it is not routed. */
  public @Nullable KeyRule find(Class<?> type, Method method) {
    Map<Method, Optional<KeyRule>> ofType = known.get(type);
    if (ofType == null) { // unlike computeIfAbsent, get never locks
      ofType = known.computeIfAbsent(type, unused -> new ConcurrentHashMap<>());
    }
    Optional<KeyRule> rule = ofType.get(method);
    if (rule == null) {
      rule = Optional.ofNullable(resolve(type, method));
      ofType.put(method, rule);
    }
    return rule.orElse(null);
  }

  private @Nullable KeyRule resolve(Class<?> type, Method method) {
    if (Modifier.isStatic(method.getModifiers()) || isObjectMethod(method)) {
      return null;
    }
    Declarations declarations = Declarations.of(type, method);
    DBRouter onMethod = Declarations.nearest(DBRouter.class, declarations.all());
    DBRouter onType = Declarations.nearest(DBRouter.class, Declarations.ancestry(type));
    if ((onMethod == null && onType == null) || hasAllShards(declarations.all())) {
      return null;
    }
    String key =
        Stream.of(onMethod, onType)
            .filter(Objects::nonNull)
            .map(DBRouter::key)
            .filter(each -> !each.isEmpty())
            .findFirst()
            .orElse(defaultKey);
    return new KeyRule(declarations, key, onMethod != null);
  }

  private static boolean isObjectMethod(Method method) {
    return Stream.of(Object.class.getDeclaredMethods())
        .anyMatch(
            own ->
                own.getName().equals(method.getName())
                    && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }
}

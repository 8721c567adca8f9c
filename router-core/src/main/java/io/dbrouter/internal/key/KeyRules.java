package io.dbrouter.internal.key;

import io.dbrouter.AcrossDatabases;
import io.dbrouter.AllShards;
import io.dbrouter.DBRouter;
import io.dbrouter.internal.error.Misconfiguration;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the {@link KeyRule} of each routed method, and remembers it. */
public final class KeyRules {
  private final String defaultKey;
  private final Set<String> groups;
  private final Map<Class<?>, Map<Method, Demands>> known = new ConcurrentHashMap<>();

  /**
   * {@code defaultKey} is empty if there is none. {@code groups} are those that a rule may name.
   */
  public KeyRules(String defaultKey, Collection<String> groups) {
    this.groups = Set.copyOf(groups);
    this.defaultKey = defaultKey;
  }

  /** Whether either annotation stands anywhere on the type, its methods or their ancestors. */
  public static boolean isRouted(Class<?> type) {
    List<Class<?>> ancestry = Declarations.ancestry(type);
    return Declarations.nearest(DBRouter.class, ancestry) != null
        || Declarations.nearest(AllShards.class, ancestry) != null
        || annotatedMethods(ancestry).findAny().isPresent();
  }

  private static Stream<Method> declaredMethods(List<Class<?>> types) {
    return types.stream()
        .filter(type -> !type.getName().startsWith("java."))
        .flatMap(type -> Stream.of(type.getDeclaredMethods()));
  }

  private static Stream<Method> annotatedMethods(List<Class<?>> types) {
    return declaredMethods(types)
        .filter(method -> has(DBRouter.class, method) || has(AllShards.class, method));
  }

  private static boolean hasAllShards(List<Method> declarations) {
    return Declarations.nearest(AllShards.class, declarations) != null;
  }

  /** A method's own annotation wins over its type's, and a nearer type's over an ancestor's. */
  private static boolean isAllShards(Class<?> type, Method method) {
    List<Method> declarations = Declarations.of(type, method).all();
    if (hasAllShards(declarations) || Declarations.nearest(DBRouter.class, declarations) != null) {
      return hasAllShards(declarations);
    }
    return !isObjectMethod(method)
        && Declarations.ancestry(type).stream()
            .filter(each -> has(AllShards.class, each) || has(DBRouter.class, each))
            .findFirst()
            .filter(each -> has(AllShards.class, each))
            .isPresent();
  }

  /** Whether the annotation stands on the method, on its type, or on an ancestor of either. */
  private static boolean isAcrossDatabases(Class<?> type, Method method) {
    return !isObjectMethod(method)
        && (Declarations.nearest(AcrossDatabases.class, Declarations.ancestry(type)) != null
            || Declarations.nearest(AcrossDatabases.class, Declarations.of(type, method).all())
                != null);
  }

  /**
   * Whether {@link AcrossDatabases} stands anywhere on the type, its methods or their ancestors.
   */
  public static boolean mayBeAcrossDatabases(Class<?> type) {
    List<Class<?>> ancestry = Declarations.ancestry(type);
    return Declarations.nearest(AcrossDatabases.class, ancestry) != null
        || declaredMethods(ancestry).anyMatch(method -> has(AcrossDatabases.class, method));
  }

  private static boolean has(Class<? extends Annotation> kind, AnnotatedElement place) {
    return Declarations.nearest(kind, List.of(place)) != null;
  }

  /** Resolves every routed method of the type now, so that a bad path fails at start-up. */
  public void check(Class<?> type) {
    List<Class<?>> ancestry = Declarations.ancestry(type);
    List<Method> annotated = annotatedMethods(ancestry).toList();
    for (AnnotatedElement place : Stream.concat(ancestry.stream(), annotated.stream()).toList()) {
      if (has(AllShards.class, place) && has(DBRouter.class, place)) {
        throw new Misconfiguration(
            "@AllShards on "
                + describe(place)
                + " would be ignored, since @DBRouter stands there too.",
            "Keep one of them.");
      }
    }
    for (Method method : declaredMethods(ancestry).toList()) {
      for (var kind : List.of(DBRouter.class, AllShards.class, AcrossDatabases.class)) {
        if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0
            && has(kind, method)) {
          throw new Misconfiguration(
              "@"
                  + kind.getSimpleName()
                  + " on "
                  + describe(method)
                  + " would be ignored: no proxy sees a call of a private, static or final method.",
              "Make the method overridable, or use ShardRouter inside it.");
        }
      }
    }
    Stream.concat(annotated.stream(), Stream.of(type.getMethods()))
        .forEach(method -> demands(type, method));
  }

  private static String describe(AnnotatedElement place) {
    return place instanceof Method method
        ? method.getDeclaringClass().getSimpleName() + "." + method.getName()
        : ((Class<?>) place).getSimpleName();
  }

  /** What the annotations ask of a call of the method. */
  public Demands demands(Class<?> type, Method method) {
    Map<Method, Demands> ofType = known.get(type);
    if (ofType == null) { // unlike computeIfAbsent, get never locks
      ofType = known.computeIfAbsent(type, unused -> new ConcurrentHashMap<>());
    }
    Demands demands = ofType.get(method);
    if (demands == null) {
      demands =
          new Demands(
              resolve(type, method), isAllShards(type, method), isAcrossDatabases(type, method));
      ofType.put(method, demands);
    }
    return demands;
  }

  private @Nullable KeyRule resolve(Class<?> type, Method method) {
    if (Modifier.isStatic(method.getModifiers()) || isObjectMethod(method)) {
      return null;
    }
    Declarations declarations = Declarations.of(type, method);
    DBRouter onMethod = Declarations.nearest(DBRouter.class, declarations.all());
    DBRouter onType = Declarations.nearest(DBRouter.class, Declarations.ancestry(type));
    if ((onMethod == null && onType == null) || isAllShards(type, method)) {
      return null;
    }
    String key = attribute(DBRouter::key, onMethod, onType).orElse(defaultKey);
    String group = attribute(DBRouter::group, onMethod, onType).orElse("");
    if (!group.isEmpty() && groups.stream().noneMatch(group::equalsIgnoreCase)) {
      throw new Misconfiguration(
          "@DBRouter on "
              + describe(method)
              + " names the group '"
              + group
              + "', which is not in db-router.groups.",
          "Add the group there, or correct the name.");
    }
    return new KeyRule(declarations, key, group, onMethod != null);
  }

  /** What a method's annotation leaves out, it takes from its type's. */
  private static Optional<String> attribute(
      Function<DBRouter, String> read, @Nullable DBRouter onMethod, @Nullable DBRouter onType) {
    return Stream.of(onMethod, onType)
        .filter(Objects::nonNull)
        .map(read)
        .filter(each -> !each.isEmpty())
        .findFirst();
  }

  private static boolean isObjectMethod(Method method) {
    return Stream.of(Object.class.getDeclaredMethods())
        .anyMatch(
            own ->
                own.getName().equals(method.getName())
                    && Arrays.equals(own.getParameterTypes(), method.getParameterTypes()));
  }
}

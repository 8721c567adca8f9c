package io.dbrouter.internal.key;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.key.Declarations.Argument;
import io.dbrouter.internal.topology.Keys;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.ibatis.binding.MapperMethod.ParamMap;
import org.jspecify.annotations.Nullable;

/** Where one routed method has its key. It is worked out once, from the declared types. */
public final class KeyRule {
  private final Declarations declarations;
  private final List<Argument> arguments;
  private final List<String> path;
  private final String group;
  private final boolean onMethod;
  private final Candidate[] candidates;
  private final @Nullable KeyList list;
  private final String what;

  /** A place where the key may be. */
  private record Candidate(Argument argument, PropertyPath path, boolean named) {}

  KeyRule(Declarations declarations, String key, String group, boolean onMethod) {
    this.group = group;
    this.declarations = declarations;
    this.arguments = declarations.arguments();
    this.path = List.of(key.split("\\.", -1));
    this.onMethod = onMethod;
    this.what = "The key " + (key.isEmpty() ? "" : "'" + key + "' ") + "of " + declarations;
    this.list = findList();
    this.candidates = list == null ? findCandidates().toArray(Candidate[]::new) : new Candidate[0];
  }

  /** A collection holds the keys only if no single argument is a better place for one. */
  private @Nullable KeyList findList() {
    List<KeyList> lists = KeyList.among(arguments, path, isLoneArgument());
    if (lists.isEmpty()) {
      return null;
    }
    KeyList first = lists.get(0);
    boolean named = first.argument().names().contains(path.get(0));
    if (!named
        && arguments.stream()
            .flatMap(each -> candidate(each, path, false))
            .anyMatch(single -> single.path().isCertain() || !first.path().isCertain())) {
      return null;
    }
    Candidate place = new Candidate(first.argument(), first.path(), named);
    if (lists.size() > 1) {
      throw ambiguous(place, new Candidate(lists.get(1).argument(), lists.get(1).path(), named));
    }
    checkType(place);
    return first;
  }

  private List<Candidate> findCandidates() {
    if (isLoneArgument() && Keys.isKeyType(arguments.get(0).type())) {
      return candidate(arguments.get(0), List.of(), true).toList();
    }
    if (path.contains("")) {
      throw new Misconfiguration(
          what + " is missing, or has an empty step.",
          "Write a path such as @DBRouter(key = \"userId\"), or set db-router.key.");
    }
    List<Argument> named =
        arguments.stream().filter(each -> each.names().contains(path.get(0))).toList();
    List<Candidate> found =
        named.isEmpty()
            ? arguments.stream().flatMap(each -> candidate(each, path, false)).toList()
            : named.stream()
                .flatMap(each -> candidate(each, path.subList(1, path.size()), true))
                .toList();
    if (found.isEmpty() && (onMethod || !named.isEmpty())) {
      throw new Misconfiguration(notFound(null), remedy());
    }
    List<Candidate> certain = found.stream().filter(each -> each.path().isCertain()).toList();
    if (certain.size() > 1) {
      throw ambiguous(certain.get(0), certain.get(1));
    }
    certain.forEach(this::checkType);
    return found;
  }

  private boolean isLoneArgument() {
    return onMethod && arguments.size() == 1;
  }

  private Stream<Candidate> candidate(Argument argument, List<String> steps, boolean named) {
    return Stream.ofNullable(PropertyPath.from(argument.type(), steps))
        .map(found -> new Candidate(argument, found, named));
  }

  private void checkType(Candidate candidate) {
    Class<?> type = candidate.path().endType();
    if (!Keys.isKeyType(type) && (!PropertyPath.isOpen(type) || Map.class.isAssignableFrom(type))) {
      throw new Misconfiguration(
          what + " is a " + type.getTypeName() + ".", "Point the path at " + Keys.TYPES + ".");
    }
  }

  /** Empty for the main group. */
  public String group() {
    return group;
  }

  public List<String> path() {
    return path;
  }

  public Method method() {
    return declarations.method();
  }

  /** Whether a column or a property has the key's name, in any spelling. */
  public boolean isNamed(String name) {
    String last = name.substring(name.lastIndexOf('.') + 1);
    return last.replace("_", "").equalsIgnoreCase(path.get(path.size() - 1).replace("_", ""));
  }

  /**
   * Whether a property of this method's own statement, as in {@code #{order.userId}}, is the key.
   */
  public boolean isKeyProperty(String property) {
    for (Candidate candidate : candidates) {
      String steps = candidate.path().toString();
      if (arguments.size() == 1 && (steps.isEmpty() || property.equals(steps))) {
        return true; // MyBatis gives a lone value for any name
      }
      String position = "param" + (arguments.indexOf(candidate.argument()) + 1);
      if (Stream.concat(candidate.argument().names().stream(), Stream.of(position))
          .anyMatch(name -> property.equals(steps.isEmpty() ? name : name + "." + steps))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the keys are in the elements of an argument. */
  public boolean hasManyKeys() {
    return list != null;
  }

  /** Those keys as text, or null if only the type is annotated and this call has none. */
  public @Nullable List<String> keysOf(@Nullable Object[] args) {
    List<String> keys = requireNonNull(list).keys(args, what);
    if (keys == null && onMethod) {
      throw new Refusal(Refusal.Reason.BAD_KEY, notFound(args) + " " + remedy());
    }
    return keys;
  }

  /** The call's key as text, or null if only the type is annotated and this call has no key. */
  public @Nullable String keyOf(@Nullable Object[] args) {
    if (list != null && onMethod) {
      throw new Refusal(
          Refusal.Reason.BAD_KEY,
          what
              + " is in the elements of "
              + list.argument().name()
              + ", and only a mapper's statement can be split by shard. Move @DBRouter to the mapper method, or route each key with ShardRouter.");
    }
    Candidate source = null;
    Object key = null;
    for (Candidate candidate : candidates) {
      Object argument = args[candidate.argument().index()];
      if (argument == null && !candidate.named() && !(onMethod && candidate.path().isCertain())) {
        continue; // as in MyBatis-Plus's update(null, wrapper)
      }
      boolean isKeyItself =
          isLoneArgument() && argument != null && Keys.isKeyType(argument.getClass());
      Object value = isKeyItself ? argument : candidate.path().read(argument);
      if (value != PropertyPath.ABSENT) {
        if (source != null) {
          throw ambiguous(source, candidate);
        }
        source = candidate;
        key = value;
      }
    }
    if (source == null && onMethod) {
      throw new Refusal(Refusal.Reason.BAD_KEY, notFound(args) + " " + remedy());
    }
    // Under a type's annotation an entity may lack its key, as in MyBatis-Plus's updateById.
    boolean lacking = source == null || (key == null && !onMethod && !source.path().isEmpty());
    return lacking ? null : Keys.text(key, what);
  }

  /** The error for a call that has neither a key nor an enclosing route. */
  public Refusal noRoute(@Nullable Object[] args) {
    return new Refusal(
        Refusal.Reason.NO_ROUTE,
        notFound(args)
            + " There is no enclosing route either. Call it inside ShardRouter.run(key, ...),"
            + " or give it the key. "
            + remedy());
  }

  /** The arguments that MyBatis made this parameter object from, or null if it does not fit. */
  public @Nullable Object @Nullable [] argumentsOf(@Nullable Object parameter) {
    @Nullable Object[] args = new Object[method().getParameterCount()];
    for (int position = 0; position < arguments.size(); position++) {
      Argument argument = arguments.get(position);
      Object value = parameter;
      if (parameter instanceof ParamMap<?> map) {
        Optional<String> name =
            Stream.concat(
                    argument.names().stream(),
                    Stream.of("param" + (position + 1), "collection", "array"))
                .filter(map::containsKey)
                .findFirst();
        if (name.isEmpty()) {
          return null;
        }
        value = map.get(name.get());
      } else if (arguments.size() > 1) {
        return null;
      }
      Class<?> boxed = MethodType.methodType(argument.type()).wrap().returnType();
      if (value != null && !boxed.isInstance(value)) {
        return null;
      }
      args[argument.index()] = value;
    }
    return args;
  }

  private Misconfiguration ambiguous(Candidate one, Candidate other) {
    return new Misconfiguration(
        what
            + " is ambiguous: both "
            + one.argument().name()
            + " and "
            + other.argument().name()
            + " have it.",
        "Start the path at the parameter that you mean, as in '"
            + one.argument().name()
            + "."
            + String.join(".", path)
            + "'.");
  }

  private String notFound(@Nullable Object @Nullable [] args) {
    StringJoiner offered = new StringJoiner(", ", "(", ")");
    for (Argument argument : arguments) {
      Object value = args == null ? null : args[argument.index()];
      List<String> steps =
          argument.names().contains(path.get(0)) ? path.subList(1, path.size()) : path;
      offered.add(argument.name() + ": " + PropertyPath.describe(argument.type(), value, steps));
    }
    return what + " is not among its arguments " + offered + ".";
  }

  private String remedy() {
    return "The key is a path that starts at a parameter, or at a property of one."
        + (arguments.stream().anyMatch(each -> each.names().isEmpty())
            ? " Name the parameters with @Param, or compile with -parameters."
            : "");
  }
}

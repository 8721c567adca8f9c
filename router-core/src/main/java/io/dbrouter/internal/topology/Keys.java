package io.dbrouter.internal.topology;

import io.dbrouter.internal.error.Refusal;
import java.math.BigInteger;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns a key into the text that is hashed, so that 42, 42L and "42" agree. */
public final class Keys {
  public static final String TYPES = "text, a whole number, a UUID or an enum";

  private static final Set<Class<?>> PRINTED =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Byte.class,
          long.class,
          int.class,
          short.class,
          byte.class,
          BigInteger.class,
          UUID.class);

  private Keys() {}

  public static boolean isKeyType(Class<?> type) {
    return PRINTED.contains(type)
        || Enum.class.isAssignableFrom(type)
        || CharSequence.class.isAssignableFrom(type);
  }

  /** The key as text. {@code what} names the key in an error. */
  public static String text(@Nullable Object key, String what) {
    if (key == null) {
      throw refusal(what, "null");
    }
    if (!(key instanceof Long) && !isKeyType(key.getClass())) {
      throw refusal(what, "a " + key.getClass().getTypeName());
    }
    String text = key instanceof Enum<?> constant ? constant.name() : key.toString();
    if (text.isEmpty()) {
      throw refusal(what, "empty");
    }
    return text;
  }

  private static Refusal refusal(String what, String flaw) {
    return new Refusal(
        Refusal.Reason.BAD_KEY,
        what + " is " + flaw + ", so no shard can be chosen. Pass " + TYPES + ".");
  }
}

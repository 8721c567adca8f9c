package io.dbrouter.cli.support;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.topology.Keys;
import io.dbrouter.internal.topology.Placement;

/** Keys that a command is given. */
public final class KeyArgument {
  private KeyArgument() {}

  /** The argument as the text that is hashed. */
  public static String text(String argument) {
    return Keys.text(undamaged(argument), "A key");
  }

  public static String undamaged(String argument) {
    if (argument.contains("\uFFFD")) {
      throw new BadInput(
          "A key was damaged on its way through the shell. Use a UTF-8 locale, as with LC_ALL=C.UTF-8.");
    }
    return argument;
  }

  /** A user's hash may take only some keys. */
  public static int slot(Placement placement, String key) {
    try {
      return placement.slot(key);
    } catch (RoutingException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new BadInput(
          "The hash "
              + Text.quoted(placement.hash().name())
              + " fails on the key "
              + Text.quoted(key)
              + " with "
              + e.getClass().getName()
              + ". Give it keys of its own kind, or name other hashes with --hash.",
          e);
    }
  }
}

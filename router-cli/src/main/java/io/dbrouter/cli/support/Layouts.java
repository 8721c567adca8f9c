package io.dbrouter.cli.support;

import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.topology.Layout;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads a layout as the command line writes it. */
public final class Layouts {
  private static final Pattern FORM = Pattern.compile("(\\d{1,9})[xX×*](\\d{1,9})");

  private Layouts() {}

  public static Layout parse(String text) {
    Matcher counts = FORM.matcher(text.strip());
    if (!counts.matches()) {
      throw new TypeConversionException("write databases x tables, as in 8x32");
    }
    try {
      return new Layout(Integer.parseInt(counts.group(1)), Integer.parseInt(counts.group(2)));
    } catch (Misconfiguration outOfRange) {
      throw new TypeConversionException(
          "each count is from 1 to %d, and their product at most %d"
              .formatted(Layout.MAX_COUNT, Layout.MAX_SLOTS));
    }
  }
}

package io.dbrouter.cli.explain;

import static java.util.stream.Collectors.joining;

import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.KeyArgument;
import io.dbrouter.cli.support.Text;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A statement's parameters as the command line gives them, with a stand-in for the others. */
final class Values implements IntFunction<@Nullable Object> {
  private static final Long STAND_IN = 1L;

  private final List<String> given;
  private final SortedSet<Integer> missed = new TreeSet<>();

  Values(List<String> given) {
    this.given = given;
  }

  void checkCount(int parameters) {
    if (given.size() > parameters) {
      throw new BadInput(
          "The statement has "
              + Text.count(parameters, "parameter")
              + ", but --param gives "
              + Text.count(given.size(), "value")
              + ". Give one for each ? at most.");
    }
  }

  @Override
  public @Nullable Object apply(int position) {
    if (position >= given.size()) {
      missed.add(position + 1);
      return STAND_IN;
    }
    String value = KeyArgument.undamaged(given.get(position));
    if (value.matches("(?s)'.*'")) {
      return value.substring(1, value.length() - 1);
    } else if (value.matches("-?(0|[1-9]\\d*)")) {
      BigInteger number = new BigInteger(value);
      return number.bitLength() < Long.SIZE ? (Object) number.longValue() : number;
    } else if (value.matches("-?\\d+\\.\\d+")) {
      return new BigDecimal(value);
    }
    return value.equalsIgnoreCase("null") ? null : value;
  }

  /** Names only the parameters that the plan has asked for. */
  List<String> assumed() {
    return missed.isEmpty()
        ? List.of()
        : List.of(
            (missed.size() == 1 ? "parameter " : "parameters ")
                + missed.stream().limit(8).map(String::valueOf).collect(joining(", "))
                + (missed.size() > 8 ? " and more" : "")
                + (missed.size() == 1 ? " is " : " are ")
                + STAND_IN
                + ". Other values may lead to other tables; give them with --param.");
  }
}

package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.Text;
import io.dbrouter.internal.topology.Coverage;
import io.dbrouter.internal.topology.Hashes;
import io.dbrouter.internal.topology.Placement;
import org.apache.commons.math3.special.Gamma;

/** Whether a spread is even, judged on distinct keys: no hash can split the rows of one key. */
record Verdict(Kind kind, String words) {
  enum Kind {
    EVEN,
    UNEVEN,
    TOO_FEW_KEYS
  }

  /** How often a fair hash may be called uneven. */
  private static final double FALSE_ALARMS = 1e-4;

  /** Below this many keys a table, the chi-squared distribution does not hold. */
  private static final int LEAST_MEAN = 5;

  /** With enough keys any bias shows. One that changes tables by less than this does not matter. */
  private static final double HARMLESS_BIAS = 0.01;

  static Verdict of(Placement placement, Counts rows, Counts distinct) {
    int slots = placement.layout().slots();
    double mean = distinct.mean();
    // A user's hash can only be sampled, and these keys are the better sample.
    int unreachable = Hashes.isBuiltIn(placement.hash()) ? Coverage.emptySlots(placement) : 0;
    if (unreachable > 0) {
      return new Verdict(
          Kind.UNEVEN, "uneven: " + unreachable + " of " + slots + " tables can never get a row");
    }
    if (slots == 1) {
      return new Verdict(Kind.EVEN, "even: there is one table");
    }
    if (mean < LEAST_MEAN ? hasOverfullTable(distinct, slots) : isBiased(distinct, slots)) {
      return new Verdict(
          Kind.UNEVEN,
          "uneven: "
              + (distinct.empty() > 0
                  ? distinct.empty() + " of " + slots + " tables are empty, and "
                  : "")
              + "the fullest table has "
              + Text.decimal(distinct.most() / mean)
              + " times its share");
    }
    if (mean < LEAST_MEAN) {
      return new Verdict(
          Kind.TOO_FEW_KEYS,
          "too few keys to tell: give at least "
              + Text.count((long) LEAST_MEAN * slots)
              + " distinct ones");
    }
    return new Verdict(
        Kind.EVEN,
        isBiased(rows, slots)
            ? "even, but repeated keys give one table "
                + Text.decimal(rows.most() / rows.mean())
                + " times its share"
            : "even");
  }

  private static boolean isBiased(Counts counts, int slots) {
    double perDf = counts.chiSquaredPerDf();
    double chance = Gamma.regularizedGammaQ((slots - 1) / 2.0, perDf * (slots - 1) / 2);
    return chance < FALSE_ALARMS && Math.sqrt((perDf - 1) / counts.mean()) > HARMLESS_BIAS;
  }

  /** By the Poisson tail, which holds for any small mean. */
  private static boolean hasOverfullTable(Counts counts, int slots) {
    return slots * Gamma.regularizedGammaP((double) counts.most(), counts.mean()) < FALSE_ALARMS;
  }

  boolean isUneven() {
    return kind == Kind.UNEVEN;
  }
}

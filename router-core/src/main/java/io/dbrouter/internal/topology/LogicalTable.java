package io.dbrouter.internal.topology;

/** A table that db-router.tables lists, of any kind. */
public sealed interface LogicalTable permits Table, BroadcastTable, PeriodTable {
  String name();

  /** Whether its physical tables have other names than its own. */
  default boolean takesSuffix() {
    return this instanceof PeriodTable || (this instanceof Table keyed && keyed.split());
  }
}

package io.dbrouter.internal.placement;

/** A table that db-router.tables lists, of any kind. */
public sealed interface LogicalTable permits Table, BroadcastTable, PeriodTable {
  String name();
}

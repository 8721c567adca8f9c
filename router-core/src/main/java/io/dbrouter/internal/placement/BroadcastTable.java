package io.dbrouter.internal.placement;

/** A table with the same rows in every shard database. */
public record BroadcastTable(String name) implements LogicalTable {}

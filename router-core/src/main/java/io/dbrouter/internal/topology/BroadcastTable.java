package io.dbrouter.internal.topology;

/** A table with the same rows in every shard database. */
public record BroadcastTable(String name) implements LogicalTable {}

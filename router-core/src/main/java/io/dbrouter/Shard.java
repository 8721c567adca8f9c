package io.dbrouter;

/**
 * One place for rows: a database, and the suffix that split tables take in it.
 *
 * @param database the data source's name, such as {@code db01}
 * @param tableSuffix what follows a split table's name, such as {@code _003}
 */
public record Shard(String database, String tableSuffix) {}

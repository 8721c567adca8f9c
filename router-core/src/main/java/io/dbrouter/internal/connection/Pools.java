package io.dbrouter.internal.connection;

import javax.sql.DataSource;

/**
 * The two sources of one database's connections.
 *
 * @param reserve lends a connection for one statement to a caller that already holds another. Its
 *     borrowers never wait for a main pool, which is why opposing transactions cannot deadlock.
 */
public record Pools(DataSource main, DataSource reserve) {}

package io.dbrouter;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a mapper method on every shard, and merges the results as if all rows were in one table. A
 * statement that cannot be merged exactly throws {@link RoutingException} when it is called.
 *
 * <p>It wins over a {@link DBRouter} on the mapper's type, and over an enclosing route. Shards
 * share no snapshot, and rows that tie in an ORDER BY have no promised order.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface AllShards {}

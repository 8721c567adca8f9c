package io.dbrouter;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets statements that name no key run on every shard, and merges the results as if all rows were
 * in one table. Keys that the SQL names still narrow a statement to their shards. One that cannot
 * be answered exactly throws {@link RoutingException} when it is called.
 *
 * <p>It goes on a method or a type, of a mapper or of any Spring bean, and is inherited. A method's
 * annotation wins over its type's, and both win over an enclosing route. Shards share no snapshot,
 * and rows that tie in an ORDER BY have no promised order.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface AllShards {}

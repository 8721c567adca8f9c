package io.dbrouter;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Lets transactions write to several databases while this method of a Spring bean runs. A
 * transaction that has run one statement inside the method keeps that right until it ends.
 *
 * <p><b>Such a transaction is not atomic.</b> A failure before the commit rolls back every part.
 * The databases then commit one after another, and if one of them fails, a {@link
 * PartialCommitException} says which have the change. A crash of the application between two
 * commits leaves the change in some databases only, with no exception.
 *
 * <p>It goes on a method or a type, and is inherited. It does not start a transaction, and has no
 * effect without Spring. Once a transaction writes to a second database, it waits at most {@code
 * db-router.across-lock-timeout} for a lock.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface AcrossDatabases {}

/**
 * Moves rows from one layout to another: {@link io.dbrouter.cli.reshard.Procedure} has the steps.
 */
@NullMarked
package io.dbrouter.cli.reshard;

import org.jspecify.annotations.NullMarked;

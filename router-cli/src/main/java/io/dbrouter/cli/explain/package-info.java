/** The command that shows the plan of a statement, without running it. */
@NullMarked
package io.dbrouter.cli.explain;

import org.jspecify.annotations.NullMarked;

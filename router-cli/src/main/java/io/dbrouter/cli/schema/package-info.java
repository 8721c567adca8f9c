/** The commands that work on one layout's tables, schema and check, and where rows belong in it. */
@NullMarked
package io.dbrouter.cli.schema;

import org.jspecify.annotations.NullMarked;

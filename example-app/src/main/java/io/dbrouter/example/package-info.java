/** An order service whose rows are sharded by user. */
@NullMarked
package io.dbrouter.example;

import org.jspecify.annotations.NullMarked;

/** Sharding with no router. */
@NullMarked
package io.dbrouter.benchmarks.byhand;

import org.jspecify.annotations.NullMarked;

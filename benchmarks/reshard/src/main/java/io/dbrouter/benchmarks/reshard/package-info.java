/** Times reshard against the least that any tool must do. */
@NullMarked
package io.dbrouter.benchmarks.reshard;

import org.jspecify.annotations.NullMarked;

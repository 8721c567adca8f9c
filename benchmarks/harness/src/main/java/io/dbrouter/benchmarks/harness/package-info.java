/** Each contender serves one {@link io.dbrouter.benchmarks.harness.Store}, in a JVM of its own. */
@NullMarked
package io.dbrouter.benchmarks.harness;

import org.jspecify.annotations.NullMarked;

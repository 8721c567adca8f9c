/** The baseline. */
@NullMarked
package io.dbrouter.benchmarks.plain;

import org.jspecify.annotations.NullMarked;

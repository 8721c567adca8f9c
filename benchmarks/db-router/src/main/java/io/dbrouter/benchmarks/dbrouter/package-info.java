/** This router, with every guard and the layout record on. */
@NullMarked
package io.dbrouter.benchmarks.dbrouter;

import org.jspecify.annotations.NullMarked;

/** The bugstack router. */
@NullMarked
package io.dbrouter.benchmarks.bugstack;

import org.jspecify.annotations.NullMarked;

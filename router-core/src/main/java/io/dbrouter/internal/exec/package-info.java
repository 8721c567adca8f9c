/** Runs a plan: it notes parameters, runs the parts, and merges what they give. */
@NullMarked
package io.dbrouter.internal.exec;

import org.jspecify.annotations.NullMarked;

/** Counts and logs what the router does. Keys are personal data, and never get here. */
@NullMarked
package io.dbrouter.internal.traffic;

import org.jspecify.annotations.NullMarked;

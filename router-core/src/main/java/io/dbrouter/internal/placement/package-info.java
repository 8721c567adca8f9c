/** Where a key's rows live, and what the places are called. */
@NullMarked
package io.dbrouter.internal.placement;

import org.jspecify.annotations.NullMarked;

/** Where a key's rows live, and what the places are called. */
@NullMarked
package io.dbrouter.internal.topology;

import org.jspecify.annotations.NullMarked;

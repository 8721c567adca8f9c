/** What each shard database remembers of its layout. Users store this format, so it only grows. */
@NullMarked
package io.dbrouter.internal.topology.record;

import org.jspecify.annotations.NullMarked;

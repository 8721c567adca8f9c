/** The MyBatis plugin: it keeps shards apart in caches and batches, and rewrites SQL last. */
@NullMarked
package io.dbrouter.internal.plugin;

import org.jspecify.annotations.NullMarked;

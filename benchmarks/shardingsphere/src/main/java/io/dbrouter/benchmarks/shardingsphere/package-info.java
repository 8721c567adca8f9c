/** ShardingSphere-JDBC. */
@NullMarked
package io.dbrouter.benchmarks.shardingsphere;

import org.jspecify.annotations.NullMarked;

/** Tokens, syntax trees and the binding of names. It knows nothing of shards. */
@NullMarked
package io.dbrouter.internal.sql;

import org.jspecify.annotations.NullMarked;

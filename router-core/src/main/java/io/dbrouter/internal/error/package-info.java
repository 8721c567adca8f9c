/** The two kinds of error: a bad set-up, and a refused call. */
@NullMarked
package io.dbrouter.internal.error;

import org.jspecify.annotations.NullMarked;

/** The route that a thread is on. */
@NullMarked
package io.dbrouter.internal.scope;

import org.jspecify.annotations.NullMarked;

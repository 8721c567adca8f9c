/** Reads and checks the properties under {@code db-router}, for the starter and the tool alike. */
@NullMarked
package io.dbrouter.internal.config;

import org.jspecify.annotations.NullMarked;

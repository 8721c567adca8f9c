/**
 * The command line's entry point. Only its commands and flags are public, and none of its classes.
 */
@NullMarked
package io.dbrouter.cli;

import org.jspecify.annotations.NullMarked;

/** The commands that need no database: locate, analyze and avalanche. */
@NullMarked
package io.dbrouter.cli.lab;

import org.jspecify.annotations.NullMarked;

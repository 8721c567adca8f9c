/** What all commands share: options, configuration files and the terminal. */
@NullMarked
package io.dbrouter.cli.support;

import org.jspecify.annotations.NullMarked;

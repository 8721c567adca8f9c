/** One database as the tool sees it, and all that differs between MySQL, PostgreSQL and H2. */
@NullMarked
package io.dbrouter.cli.db;

import org.jspecify.annotations.NullMarked;

/** The routing DataSource, whose connections bind to a database only when a statement needs one. */
@NullMarked
package io.dbrouter.internal.jdbc;

import org.jspecify.annotations.NullMarked;

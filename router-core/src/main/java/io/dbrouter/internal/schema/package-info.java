/** Creates physical tables from DDL that is written with logical names. */
@NullMarked
package io.dbrouter.internal.schema;

import org.jspecify.annotations.NullMarked;

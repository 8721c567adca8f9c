/** MyBatis-Plus for the table, and dynamic-datasource for the database. */
@NullMarked
package io.dbrouter.benchmarks.dynamicdatasource;

import org.jspecify.annotations.NullMarked;

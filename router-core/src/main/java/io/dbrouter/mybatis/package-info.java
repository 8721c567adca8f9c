/** The router for plain MyBatis, without Spring. */
@NullMarked
package io.dbrouter.mybatis;

import org.jspecify.annotations.NullMarked;

/** The Spring Boot starter. */
@NullMarked
package io.dbrouter.spring;

import org.jspecify.annotations.NullMarked;

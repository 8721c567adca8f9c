/** The starter's workings. Nothing here is public API. */
@NullMarked
package io.dbrouter.spring.internal;

import org.jspecify.annotations.NullMarked;

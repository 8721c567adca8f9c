/** What application code uses: the annotation, the router and its errors. */
@NullMarked
package io.dbrouter;

import org.jspecify.annotations.NullMarked;

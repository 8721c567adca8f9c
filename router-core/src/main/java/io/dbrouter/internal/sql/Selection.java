package io.dbrouter.internal.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The FROM and WHERE of a query or a change.
 *
 * @param from the sources that commas separate
 */
public record Selection(Block block, List<Source> from, @Nullable Expr where) {}

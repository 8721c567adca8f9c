package io.dbrouter.example;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The totals of all orders. With no orders there is no average. */
record Revenue(long orders, BigDecimal total, @Nullable BigDecimal average) {}

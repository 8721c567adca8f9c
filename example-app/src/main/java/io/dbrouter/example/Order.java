package io.dbrouter.example;

import java.math.BigDecimal;
import java.time.Instant;

/** A row of {@code orders}. */
record Order(String id, String userId, BigDecimal total, Instant placedAt) {}

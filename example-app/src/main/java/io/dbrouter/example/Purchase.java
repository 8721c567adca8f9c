package io.dbrouter.example;

import java.math.BigDecimal;

/** How much of one product a user has bought, in all orders. */
record Purchase(String product, long quantity, BigDecimal total) {}

package io.dbrouter.example;

import java.math.BigDecimal;

/** A row of {@code order_line}. */
record OrderLine(
    String orderId,
    int lineNo,
    String userId,
    String product,
    int quantity,
    BigDecimal unitPrice) {}

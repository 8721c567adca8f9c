package io.dbrouter.example;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;

/** An order as clients see it. */
record OrderWithLines(@JsonUnwrapped Order order, List<OrderLine> lines) {}

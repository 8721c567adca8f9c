package io.dbrouter.example;

/** A row of {@code shop}, with the name of its country. */
record Shop(long merchantId, String name, String country) {}

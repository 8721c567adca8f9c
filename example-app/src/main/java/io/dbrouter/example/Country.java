package io.dbrouter.example;

import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;

/** A row of the dictionary {@code country}. */
record Country(
    @NotNull @Pattern(regexp = "[A-Z]{2}") String code,
    @NotBlank
        @Size(max = 64)
        @Pattern(regexp = NewOrder.PRINTABLE, message = NewOrder.NOT_PRINTABLE)
        String name) {}

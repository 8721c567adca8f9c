package io.dbrouter.example;

import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;

/** What a client sends to open a shop. */
record NewShop(
    @NotNull @Min(1) Long merchantId,
    @NotBlank
        @Size(max = 100)
        @Pattern(regexp = NewOrder.PRINTABLE, message = NewOrder.NOT_PRINTABLE)
        String name,
    @NotNull @Pattern(regexp = "[A-Z]{2}") String countryCode) {}

package io.dbrouter.example;

import jakarta.validation.Valid;
import jakarta.validation.constraints.DecimalMax;
import jakarta.validation.constraints.DecimalMin;
import jakarta.validation.constraints.Digits;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.math.BigDecimal;
import java.util.List;

/** What a client sends. The limits keep every value, and the total, within its column. */
record NewOrder(
    @NotBlank @Size(max = 64) @Pattern(regexp = PRINTABLE, message = NOT_PRINTABLE) String userId,
    @NotNull @Size(min = 1, max = 100) List<@NotNull @Valid Item> lines) {

  // PostgreSQL cannot store a NUL, and half a surrogate pair has no UTF-8 form.
  static final String PRINTABLE = "[^\\p{Cc}\\p{Cs}]*";
  static final String NOT_PRINTABLE = "must be printable text";

  record Item(
      @NotBlank @Size(max = 100) @Pattern(regexp = PRINTABLE, message = NOT_PRINTABLE)
          String product,
      @NotNull @Min(1) @Max(10_000) Integer quantity,
      @NotNull @DecimalMin("0.01") @DecimalMax("1000000") @Digits(integer = 7, fraction = 2)
          BigDecimal unitPrice) {}

  BigDecimal total() {
    return lines.stream()
        .map(item -> item.unitPrice().multiply(BigDecimal.valueOf(item.quantity())))
        .reduce(BigDecimal.ZERO, BigDecimal::add)
        .setScale(2);
  }
}

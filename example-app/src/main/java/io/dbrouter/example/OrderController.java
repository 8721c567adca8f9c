package io.dbrouter.example;

import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The orders over HTTP. */
@RestController
@RequestMapping(path = "/orders", produces = MediaType.APPLICATION_JSON_VALUE)
class OrderController {
  private final OrderService orders;
  private final PurchaseMapper purchases;

  OrderController(OrderService orders, PurchaseMapper purchases) {
    this.orders = orders;
    this.purchases = purchases;
  }

  @PostMapping(consumes = MediaType.APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.CREATED)
  OrderWithLines place(@Valid @RequestBody NewOrder order) {
    return orders.place(order);
  }

  @GetMapping
  List<OrderWithLines> list(
      @RequestParam
          @NotBlank
          @Size(max = 64)
          @Pattern(regexp = NewOrder.PRINTABLE, message = NewOrder.NOT_PRINTABLE)
          String userId) {
    return orders.ordersOf(userId);
  }

  @GetMapping("/products")
  List<Purchase> products(
      @RequestParam
          @NotBlank
          @Size(max = 64)
          @Pattern(regexp = NewOrder.PRINTABLE, message = NewOrder.NOT_PRINTABLE)
          String userId) {
    return purchases.purchasesOf(userId);
  }
}

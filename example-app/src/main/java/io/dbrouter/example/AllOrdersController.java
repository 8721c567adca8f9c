package io.dbrouter.example;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotNull;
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

/** Calls that span shards. */
@RestController
@RequestMapping(produces = MediaType.APPLICATION_JSON_VALUE)
class AllOrdersController {
  private final OrderService orders;
  private final OrderMapper mapper;

  AllOrdersController(OrderService orders, OrderMapper mapper) {
    this.orders = orders;
    this.mapper = mapper;
  }

  record Import(@NotNull @Size(max = 100) List<@NotNull @Valid NewOrder> orders) {}

  @PostMapping(path = "/orders/import", consumes = MediaType.APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.CREATED)
  List<OrderWithLines> importOrders(@Valid @RequestBody Import request) {
    return orders.placeAll(request.orders());
  }

  @GetMapping("/orders/all")
  List<Order> page(
      @RequestParam(defaultValue = "0") @Min(0) @Max(10_000) int offset,
      @RequestParam(defaultValue = "20") @Min(1) @Max(100) int limit) {
    return mapper.newestOrders(offset, limit);
  }

  @GetMapping("/revenue")
  Revenue revenue() {
    return mapper.revenue();
  }
}

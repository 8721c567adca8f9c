package io.dbrouter.example;

import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Countries, shops and their visits over HTTP. */
@RestController
@RequestMapping(produces = MediaType.APPLICATION_JSON_VALUE)
class ShopController {
  private final CountryMapper countries;
  private final ShopMapper shops;
  private final VisitMapper visits;

  ShopController(CountryMapper countries, ShopMapper shops, VisitMapper visits) {
    this.countries = countries;
    this.shops = shops;
    this.visits = visits;
  }

  record Visits(LocalDate first, LocalDate last, long count) {}

  @GetMapping("/countries")
  List<Country> countries() {
    return countries.findAll();
  }

  @PostMapping(path = "/countries", consumes = MediaType.APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.CREATED)
  Country addCountry(@Valid @RequestBody Country country) {
    try {
      countries.insert(country);
    } catch (DuplicateKeyException e) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "code: is in use", e);
    }
    return country;
  }

  @PostMapping(path = "/shops", consumes = MediaType.APPLICATION_JSON_VALUE)
  @ResponseStatus(HttpStatus.CREATED)
  Shop open(@Valid @RequestBody NewShop shop) {
    try {
      shops.insert(shop);
    } catch (DuplicateKeyException e) {
      throw new ResponseStatusException(HttpStatus.CONFLICT, "merchantId: has a shop already", e);
    } catch (DataIntegrityViolationException e) {
      throw new ResponseStatusException(
          HttpStatus.BAD_REQUEST, "countryCode: is not in /countries", e);
    }
    return find(shop.merchantId());
  }

  /** Each look at a shop goes into the log. */
  @GetMapping("/shops/{merchantId}")
  Shop visit(@PathVariable long merchantId) {
    Shop shop = find(merchantId);
    visits.insert(merchantId, LocalDate.now(ZoneOffset.UTC));
    return shop;
  }

  @GetMapping("/shops/{merchantId}/visits")
  Visits visits(
      @PathVariable long merchantId, @RequestParam(defaultValue = "7") @Min(1) @Max(366) int days) {
    LocalDate last = LocalDate.now(ZoneOffset.UTC);
    LocalDate first = last.minusDays(days - 1);
    return new Visits(first, last, visits.count(find(merchantId).merchantId(), first, last));
  }

  private Shop find(long merchantId) {
    return shops
        .find(merchantId)
        .orElseThrow(
            () -> new ResponseStatusException(HttpStatus.NOT_FOUND, "merchantId: has no shop"));
  }
}

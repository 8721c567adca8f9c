package io.dbrouter.example;

import java.time.LocalDate;
import java.time.ZoneOffset;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.stereotype.Component;

/** At the first start, adds two countries, four shops, and a visit in each of three months. */
@Component
class SampleShops implements ApplicationRunner {
  private final CountryMapper countries;
  private final ShopMapper shops;
  private final VisitMapper visits;

  SampleShops(CountryMapper countries, ShopMapper shops, VisitMapper visits) {
    this.countries = countries;
    this.shops = shops;
    this.visits = visits;
  }

  @Override
  public void run(ApplicationArguments args) {
    if (!countries.findAll().isEmpty()) {
      return;
    }
    countries.insert(new Country("CN", "China"));
    countries.insert(new Country("DE", "Germany"));
    for (long merchant = 1; merchant <= 4; merchant++) {
      shops.insert(new NewShop(merchant, "Shop " + merchant, merchant % 2 == 1 ? "CN" : "DE"));
    }
    for (int monthsAgo = 0; monthsAgo < 3; monthsAgo++) {
      visits.insert(1, LocalDate.now(ZoneOffset.UTC).minusMonths(monthsAgo));
    }
  }
}

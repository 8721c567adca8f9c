package io.dbrouter.spring.internal;

import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** What the router adds to Micrometer and to Actuator, each only if it is there. */
public final class Monitoring {
  private Monitoring() {}

  /** Binds the meters to the application's registry. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
  public static class Meters {
    @Bean
    @Lazy(false)
    @ConditionalOnMissingBean(name = "dbRouterMeters")
    SmartInitializingSingleton dbRouterMeters(
        RunningRouter router, ObjectProvider<MeterRegistry> registries) {
      return () -> registries.ifUnique(registry -> RouterMeters.bind(router, registry));
    }
  }

  /** Offers the endpoint, under Actuator's rules of exposure. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
  public static class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    @ConditionalOnMissingBean(name = "dbRouterEndpoint")
    RouterEndpoint dbRouterEndpoint(RunningRouter router) {
      return new RouterEndpoint(router.engine());
    }
  }
}

package io.dbrouter.internal.config;

import static java.util.stream.Collectors.joining;

import io.dbrouter.internal.error.Misconfiguration;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.UnboundConfigurationPropertiesException;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.NestedExceptionUtils;

/** Binds properties, and refuses one that is unknown. */
public final class StrictBinder {
  private static final String PREFIX = "db-router";

  private StrictBinder() {}

  /**
   * Boot's own report would print a mistyped password's value, so its exception is not passed on.
   */
  public static <T> T bind(Binder binder, String name, Bindable<T> target) {
    try {
      return binder.bindOrCreate(
          ConfigurationPropertyName.adapt(name, '.'),
          target,
          new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter()));
    } catch (BindException e) {
      if (e.getCause() instanceof UnboundConfigurationPropertiesException unbound) {
        for (ConfigurationProperty each : unbound.getUnboundProperties()) {
          if (each.getValue().equals("")) {
            throw withoutValue(each.getName());
          }
        }
        throw new Misconfiguration(
            "There is no such property: "
                + unbound.getUnboundProperties().stream()
                    .map(each -> printable(each.getName()))
                    .collect(joining(", "))
                + ".",
            "Correct the name or its indentation; docs/configuration.md lists all properties.");
      }
      String property = printable(e.getName());
      boolean plain = !property.contains("datasource") || property.contains(".hikari");
      throw new Misconfiguration(
          property
              + " has a value that does not fit"
              + (plain ? ": " + NestedExceptionUtils.getMostSpecificCause(e).getMessage() : "")
              + ".",
          "Correct it; docs/configuration.md shows the form of each property.");
    }
  }

  /** YAML reads {@code { password: a,b }} as a password, and a property b that has no value. */
  private static Misconfiguration withoutValue(ConfigurationPropertyName name) {
    return name.toString().startsWith(PREFIX + ".datasource") && name.getNumberOfElements() > 2
        ? new Misconfiguration(
            printable(name.getParent())
                + " has an entry with no value. It is not shown, since it may be part of a password.",
            "Give it a value or remove it. Put a space after each colon, and quotes around a value with a comma.")
        : new Misconfiguration(printable(name) + " has no value.", "Give it one, or remove it.");
  }

  /** YAML reads {@code password:a}, which lacks a space, as one name. */
  private static String printable(ConfigurationPropertyName name) {
    return name.toString().replaceFirst("(?is)(password|url|jdbc).+", "$1...");
  }
}

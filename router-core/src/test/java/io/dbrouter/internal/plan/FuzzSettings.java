package io.dbrouter.internal.plan;

import java.util.Optional;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Lets {@code -Dfuzz.tries} and {@code -Dfuzz.seed} override what a property declares. */
final class FuzzSettings implements AroundPropertyHook {
  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    Optional.ofNullable(System.getProperty("fuzz.tries"))
        .map(Integer::valueOf)
        .ifPresent(context.attributes()::setTries);
    Optional.ofNullable(System.getProperty("fuzz.seed")).ifPresent(context.attributes()::setSeed);
    return property.execute();
  }
}

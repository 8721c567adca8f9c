package io.dbrouter.spring.internal;

import static java.util.Objects.requireNonNull;

import io.dbrouter.internal.engine.Engine;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.key.KeyRule;
import io.dbrouter.internal.key.KeyRules;
import io.dbrouter.internal.scope.Route;
import io.dbrouter.internal.scope.Routes;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.Ordered;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.SingletonSupplier;

/** The aspect behind {@link DBRouter}: it runs a method under its key's route. */
@SuppressWarnings("serial") // Spring's base class is Serializable; advisors are never serialized
public final class RouteAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private final KeyRules rules;
  private final SingletonSupplier<Engine> engine;

  public RouteAdvisor(KeyRules rules, ObjectProvider<RunningRouter> router) {
    this.rules = rules;
    this.engine = SingletonSupplier.of(() -> router.getObject().engine());
    // Outside the transaction advice, so that the route lasts through the commit.
    setOrder(Ordered.HIGHEST_PRECEDENCE + 100);
    setClassFilter(this::checkIfRouted);
    setAdvice((MethodInterceptor) this::invoke);
  }

  private boolean checkIfRouted(Class<?> proxied) {
    Class<?> type = ClassUtils.getUserClass(proxied);
    boolean routed = KeyRules.isRouted(type);
    if (routed) {
      rules.check(type);
    }
    return routed;
  }

  @Override
  public boolean matches(Method method, Class<?> type) {
    return rules.find(ClassUtils.getUserClass(type), method) != null;
  }

  private @Nullable Object invoke(MethodInvocation call) throws Throwable {
    Object target = requireNonNull(call.getThis());
    KeyRule rule = rules.find(ClassUtils.getUserClass(target), call.getMethod());
    // The plugin splits a statement with many keys.
    if (rule == null || (rule.hasManyKeys() && isMapper(target) && !call.getMethod().isDefault())) {
      return call.proceed();
    }
    Routes routes = engine.obtain().routes();
    try (var unused = routes.enter(routeOf(call, rule, routes))) {
      return call.proceed();
    } catch (RuntimeException e) {
      throw engine.obtain().traffic().failed(Refusal.unwrap(e));
    }
  }

  private static Route routeOf(MethodInvocation call, KeyRule rule, Routes routes) {
    String key = rule.keyOf(call.getArguments());
    Route route = key == null ? routes.current() : routes.toKey(key, rule.method());
    // A mapper's default method may go on to call neighbours that have the key.
    if (!route.isSet()
        && !(call.getMethod().isDefault() && isMapper(requireNonNull(call.getThis())))) {
      throw rule.noRoute(call.getArguments());
    }
    return route;
  }

  /** MyBatis-Plus has a class of its own for these. */
  private static boolean isMapper(Object target) {
    return Proxy.isProxyClass(target.getClass())
        && Proxy.getInvocationHandler(target).getClass().getName().endsWith("MapperProxy");
  }
}

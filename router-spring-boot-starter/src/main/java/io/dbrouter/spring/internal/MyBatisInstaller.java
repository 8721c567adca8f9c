package io.dbrouter.spring.internal;

import io.dbrouter.RoutingException;
import io.dbrouter.internal.error.Misconfiguration;
import io.dbrouter.internal.error.Refusal;
import io.dbrouter.internal.key.KeyRules;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jspecify.annotations.Nullable;
import org.mybatis.spring.SqlSessionTemplate;
import org.mybatis.spring.mapper.MapperFactoryBean;
import org.mybatis.spring.support.SqlSessionDaoSupport;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.support.PersistenceExceptionTranslator;

/**
 * Adds the plugin to each SqlSessionFactory on the routing data source, and leaves others alone.
 */
public final class MyBatisInstaller implements BeanPostProcessor {
  private final ObjectProvider<RunningRouter> router;

  public MyBatisInstaller(ObjectProvider<RunningRouter> router) {
    this.router = router;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof SqlSessionFactory factory) {
      router.getObject().engine().install(factory.getConfiguration());
    } else if (bean instanceof SqlSessionTemplate template) {
      install(template);
    } else if (bean instanceof SqlSessionDaoSupport dao) {
      boolean routed = install(dao.getSqlSessionTemplate());
      if (bean instanceof MapperFactoryBean<?> mapper
          && KeyRules.isRouted(mapper.getMapperInterface())) {
        check(mapper.getMapperInterface(), routed);
      }
    }
    return bean;
  }

  private void check(Class<?> mapper, boolean routed) {
    if (!routed) {
      throw new Misconfiguration(
          mapper.getName()
              + " carries @DBRouter or @AllShards, but its SqlSessionFactory does not use the router's data source.",
          "Build the factory on that data source, the bean named dataSource. A bean of yours with that name replaces it.");
    }
    router.getObject().engine().keyRules().check(mapper);
  }

  private boolean install(SqlSessionTemplate template) {
    boolean routed = router.getObject().engine().install(template.getConfiguration());
    PersistenceExceptionTranslator translator = template.getPersistenceExceptionTranslator();
    if (routed && !(translator instanceof Unwrapper)) {
      // MapperFactoryBean builds its own template, and offers no way to choose the translator.
      new DirectFieldAccessor(template)
          .setPropertyValue("exceptionTranslator", new Unwrapper(translator));
    }
    return routed;
  }

  /** Lets callers catch RoutingException itself. */
  private record Unwrapper(@Nullable PersistenceExceptionTranslator next)
      implements PersistenceExceptionTranslator {
    @Override
    public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException error) {
      if (Refusal.unwrap(error) instanceof RoutingException ours) {
        throw ours;
      }
      return next == null ? null : next.translateExceptionIfPossible(error);
    }
  }
}

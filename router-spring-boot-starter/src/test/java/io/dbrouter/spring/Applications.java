package io.dbrouter.spring;

import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.mybatis.spring.boot.autoconfigure.MybatisAutoConfiguration;
import org.mybatis.spring.mapper.MapperFactoryBean;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Starts applications on H2 databases that no other test shares. */
final class Applications {
  private final String prefix = "jdbc:h2:mem:" + UUID.randomUUID();

  String url(String database) {
    return prefix + database + ";DB_CLOSE_DELAY=-1";
  }

  /** Plain JDBC, past the router. */
  JdbcTemplate physical(String database) {
    return new JdbcTemplate(new DriverManagerDataSource(url(database), "sa", ""));
  }

  /** The smallest set-up, with more properties given without their prefix. */
  ApplicationContextRunner with(String... properties) {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                DbRouterAutoConfiguration.class,
                AopAutoConfiguration.class,
                DataSourceAutoConfiguration.class,
                DataSourceTransactionManagerAutoConfiguration.class,
                TransactionAutoConfiguration.class,
                MybatisAutoConfiguration.class))
        .withPropertyValues(
            "db-router.dbCount=2",
            "db-router.tbCount=4",
            "db-router.datasource-defaults.username=sa",
            "db-router.datasources.db01.url=" + url("db01"),
            "db-router.datasources.db02.url=" + url("db02"))
        .withPropertyValues(
            Stream.of(properties).map(each -> "db-router." + each).toArray(String[]::new));
  }

  static Function<ApplicationContextRunner, ApplicationContextRunner> mapper(Class<?> type) {
    return runner ->
        runner.withBean(
            type.getName(),
            MapperFactoryBean.class,
            () -> new MapperFactoryBean<>(type),
            definition -> {
              ((AbstractBeanDefinition) definition)
                  .setAutowireMode(AbstractBeanDefinition.AUTOWIRE_BY_TYPE);
              definition.setAttribute("factoryBeanObjectType", type);
            });
  }
}

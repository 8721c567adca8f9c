package io.dbrouter.spring.internal;

import io.dbrouter.spring.DbRouterAutoConfiguration;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;

/** Sets the router up under {@code @MybatisTest} and {@code @MybatisPlusTest}. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
      "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
    })
@ConditionalOnProperty("db-router.db-count")
@Import(DbRouterAutoConfiguration.class)
public class TestSlice {
  TestSlice() {}

  /** A test's one transaction holds the rows of all its keys, and is rolled back. */
  @Bean
  @Lazy(false)
  SmartInitializingSingleton dbRouterTestTransactions(ObjectProvider<RunningRouter> routers) {
    return () -> routers.ifAvailable(router -> router.engine().routes().allowAcrossDatabases());
  }
}

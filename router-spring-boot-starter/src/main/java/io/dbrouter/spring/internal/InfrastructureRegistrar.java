package io.dbrouter.spring.internal;

import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;

/** Registers what plain bean methods cannot express. */
public final class InfrastructureRegistrar implements ImportBeanDefinitionRegistrar {
  @Override
  public void registerBeanDefinitions(
      AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
    // Without a proxy creator, as under spring.aop.auto=false, @DBRouter would do nothing.
    AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    registry.registerBeanDefinition(
        PrimaryChooser.class.getName(), new RootBeanDefinition(PrimaryChooser.class));
  }

  /** Makes the routing data source the primary one, unless the application has chosen another. */
  static final class PrimaryChooser implements BeanFactoryPostProcessor {
    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
      if (definitions(beans, DataSource.class).noneMatch(BeanDefinition::isPrimary)) {
        definitions(beans, ShardedDataSource.class).forEach(ours -> ours.setPrimary(true));
        beans.clearMetadataCache();
      }
    }

    private static Stream<BeanDefinition> definitions(
        ConfigurableListableBeanFactory beans, Class<?> type) {
      return Stream.of(beans.getBeanNamesForType(type, true, false))
          .filter(beans::containsBeanDefinition)
          .map(beans::getBeanDefinition);
    }
  }
}

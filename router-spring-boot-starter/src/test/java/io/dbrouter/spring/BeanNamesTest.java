package io.dbrouter.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.dbrouter.ShardRouter;
import jakarta.annotation.Resource;
import java.util.stream.Stream;
import javax.lang.model.SourceVersion;
import org.junit.jupiter.api.Test;

/** {@code @Resource} looks for a bean by its field's name first, so our names can be in the way. */
class BeanNamesTest {
  private final Applications applications = new Applications();

  static class Ported {
    @Resource ShardRouter dbRouter;
  }

  @Test
  void aFieldNamedAsInTheBugstackRouterGetsTheRouter() {
    applications
        .with()
        .withBean(Ported.class)
        .run(
            context ->
                assertThat(context.getBean(Ported.class).dbRouter)
                    .isSameAs(context.getBean(ShardRouter.class)));
  }

  @Test
  void theApplicationMayHaveABeanOfThatName() {
    applications
        .with()
        .withBean("dbRouter", String.class, () -> "its own")
        .run(context -> assertThat(context).getBean("dbRouter").isEqualTo("its own"));
  }

  @Test
  void onlyTheDocumentedBeansHaveANameThatAFieldCouldHave() {
    applications
        .with("datasource-defaults.hikari.maximum-pool-size=1")
        .withPropertyValues("management.endpoints.web.exposure.include=dbrouter")
        .run(
            context ->
                assertThat(
                        Stream.of(context.getBeanDefinitionNames())
                            .filter(SourceVersion::isIdentifier)
                            .filter(
                                name ->
                                    context
                                        .getBean(name)
                                        .getClass()
                                        .getName()
                                        .startsWith("io.dbrouter.")))
                    .containsExactlyInAnyOrder(
                        "dataSource",
                        "shardRouter",
                        "dbRouterAdvisor",
                        "dbRouterMyBatisInstaller",
                        "dbRouterMeters",
                        "dbRouterEndpoint"));
  }
}

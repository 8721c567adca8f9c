package io.dbrouter.spring.internal;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;

/** Explains the failure of the Boot 3 MyBatis starter, which ours brings, on Boot 4. */
public final class MyBatisStarterAnalyzer extends AbstractFailureAnalyzer<NoSuchMethodError>
    implements Ordered {
  @Override
  protected @Nullable FailureAnalysis analyze(Throwable root, NoSuchMethodError cause) {
    StackTraceElement[] calls = cause.getStackTrace();
    if (calls.length == 0 || !calls[0].getClassName().startsWith("org.mybatis.spring.boot.")) {
      return null;
    }
    return new FailureAnalysis(
        "mybatis-spring-boot-starter does not fit this Spring Boot. db-router brings the one for Boot 3.",
        "Declare org.mybatis.spring.boot:mybatis-spring-boot-starter in your own build: 4.1.0 for Boot 4, or 2.3.2 for Boot 2.7.",
        cause);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}

package io.dbrouter.spring.internal;

import io.dbrouter.internal.error.Misconfiguration;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;

/** Shows a mistake in the set-up in Boot's failure report. */
public final class MisconfigurationAnalyzer extends AbstractFailureAnalyzer<Misconfiguration>
    implements Ordered {
  @Override
  protected FailureAnalysis analyze(Throwable root, Misconfiguration cause) {
    return new FailureAnalysis(cause.problem(), cause.remedy(), cause);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }
}

package io.dbrouter.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class SampleOrdersTest {
  @Test
  void samplesAreWhereTheLogSaysAndSurviveARestartUnchanged(
      @TempDir Path data, CapturedOutput output) throws Exception {
    String firstRun;
    try (RunningApp app = new RunningApp("file:" + data)) {
      firstRun = app.get("/orders?userId=customer1").body();
      assertThat(firstRun).contains("\"total\":12.30");
      assertThat(output)
          .contains(
              "Orders of customer1 are in " + app.rows("orders", "user_id = 'customer1'").get(0));
    }
    try (RunningApp app = new RunningApp("file:" + data)) {
      assertThat(app.get("/orders?userId=customer1").body()).isEqualTo(firstRun);
      assertThat(app.rows("orders", "TRUE")).hasSize(24);
      assertThat(app.rows("order_line", "TRUE")).hasSize(48);
      assertThat(app.get("/shops/1/visits?days=366").json().get("count").intValue()).isEqualTo(3);
    }
  }
}

package io.dbrouter.cli.lab;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** A comparison for programs: an array with one object for each hash and layout. */
final class JsonReport {
  private JsonReport() {}

  static void print(Comparison comparison, PrintWriter out) throws IOException {
    JsonMapper.builder()
        .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
        .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
        .build()
        .writeValue(out, comparison.spreads().stream().map(JsonReport::fields).toList());
    out.println();
  }

  private static Map<String, Object> fields(Spread spread) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("hash", spread.hash());
    fields.put("layout", spread.layout().toString());
    fields.put("keys", spread.rows().total());
    fields.put("distinctKeys", spread.distinct().total());
    fields.put("emptyTables", spread.rows().empty());
    fields.put("leastRows", spread.rows().least());
    fields.put("mostRows", spread.rows().most());
    fields.put("chiSquaredPerDf", spread.rows().chiSquaredPerDf());
    fields.put("verdict", spread.verdict().kind().name().toLowerCase(Locale.ROOT));
    fields.put("explanation", spread.verdict().words());
    Growth growth = spread.growth();
    if (growth != null) {
      fields.put("movedShare", growth.moved());
      fields.put("leastMovedShare", growth.leastMoved());
      fields.put("changedDatabaseShare", growth.changedDatabase());
      fields.put("leastChangedDatabaseShare", growth.leastChangedDatabase());
      if (growth.sizeRatios().getCount() > 0) {
        fields.put("leastSizeRatio", growth.sizeRatios().getMin());
        fields.put("mostSizeRatio", growth.sizeRatios().getMax());
      }
    }
    fields.put("counts", spread.rows().byDatabase(spread.layout()));
    return fields;
  }
}

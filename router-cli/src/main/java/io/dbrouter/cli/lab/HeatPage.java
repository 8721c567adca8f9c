package io.dbrouter.cli.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One self-contained HTML page of heat maps. It escapes all text that it is given. */
final class HeatPage implements AutoCloseable {
  static final String ALARM = "#e5483d";

  private static final int[] PALEST = {222, 236, 250};
  private static final int[] DARKEST = {8, 48, 107};
  private static final int MARGIN = 44;
  private static final int WIDE_FROM_COLUMNS = 65;

  private final Writer file;
  private boolean inSection;

  record Cell(String colour, String tooltip) {}

  interface Cells {
    Cell at(int row, int column);
  }

  HeatPage(String title, Writer file) throws IOException {
    this.file = file;
    try (InputStream css = requireNonNull(HeatPage.class.getResourceAsStream("page.css"))) {
      file.write(
          """
          <!doctype html>
          <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
          <title>%1$s</title><style>%2$s</style></head><body><h1>%1$s</h1>
          """
              .formatted(escapeHtml4(title), new String(css.readAllBytes(), UTF_8)));
    }
  }

  /** The colour at a place from 0 to 1 on the scale. */
  static String colour(double place) {
    return IntStream.range(0, 3)
        .mapToObj(i -> "%02x".formatted(Math.round(PALEST[i] + (DARKEST[i] - PALEST[i]) * place)))
        .collect(joining("", "#", ""));
  }

  void paragraph(String text, boolean bad) throws IOException {
    file.write("<p%s>%s</p>\n".formatted(bad ? " class=\"bad\"" : "", escapeHtml4(text)));
  }

  /** {@code alarm} says what the alarm colour stands for, if it is used. */
  void legend(String palest, String darkest, @Nullable String alarm) throws IOException {
    file.write(
        "<p>%s<span class=\"ramp\" style=\"background:linear-gradient(90deg,%s,%s)\"></span>%s"
            .formatted(escapeHtml4(palest), colour(0), colour(1), escapeHtml4(darkest)));
    if (alarm != null) {
      file.write(
          " &emsp;<span class=\"swatch\" style=\"background:%s\"></span>%s"
              .formatted(ALARM, escapeHtml4(alarm)));
    }
    file.write("</p>\n");
  }

  void section(String heading) throws IOException {
    file.write(
        (inSection ? "</div>" : "")
            + "<h2>"
            + escapeHtml4(heading)
            + "</h2><div class=\"maps\">\n");
    inSection = true;
  }

  void map(
      String headline,
      boolean bad,
      String detail,
      List<String> rows,
      List<String> columns,
      Cells cells)
      throws IOException {
    boolean wide = columns.size() >= WIDE_FROM_COLUMNS;
    int width = wide ? 1200 : 588;
    int rowHeight = Math.max(12, Math.min(36, 128 / rows.size()));
    int height = rows.size() * rowHeight;
    file.write(
        "<figure%s><figcaption><b%s>%s</b><br>%s</figcaption>"
            .formatted(
                wide ? " class=\"wide\"" : "",
                bad ? " class=\"bad\"" : "",
                escapeHtml4(headline),
                escapeHtml4(detail)));
    file.write(
        "<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"%s\">"
            .formatted(width, height + 16, escapeHtml4(headline)));
    for (int row = 0; row < rows.size(); row++) {
      label(0, row * rowHeight + rowHeight / 2 + 4, "start", rows.get(row));
    }
    label(MARGIN, height + 13, "start", columns.get(0));
    label(width, height + 13, "end", columns.get(columns.size() - 1));
    file.write(
        "<svg x=\"%s\" width=\"%s\" height=\"%s\" viewBox=\"0 0 %s %s\" preserveAspectRatio=\"none\" shape-rendering=\"crispEdges\">\n"
            .formatted(MARGIN, width - MARGIN, height, columns.size(), rows.size()));
    String cellWidth = wide ? "1" : ".94"; // narrow cells have no room for a gap
    for (int row = 0; row < rows.size(); row++) {
      for (int column = 0; column < columns.size(); column++) {
        Cell cell = cells.at(row, column);
        file.write(
            "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\".94\" fill=\"%s\"><title>%s</title></rect>"
                .formatted(column, row, cellWidth, cell.colour(), escapeHtml4(cell.tooltip())));
      }
    }
    file.write("</svg></svg></figure>\n");
  }

  private void label(int x, int y, String anchor, String text) throws IOException {
    file.write(
        "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>"
            .formatted(x, y, anchor, escapeHtml4(text)));
  }

  @Override
  public void close() throws IOException {
    file.write((inSection ? "</div>" : "") + "</body></html>\n");
  }
}

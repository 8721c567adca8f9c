package io.dbrouter.cli.lab;

import static java.util.Objects.requireNonNull;

import io.dbrouter.cli.support.BadInput;
import io.dbrouter.cli.support.Progress;
import io.dbrouter.cli.support.Text;
import io.dbrouter.cli.support.TextTable;
import io.dbrouter.internal.topology.KeyCase;
import io.dbrouter.internal.topology.Layout;
import io.dbrouter.internal.topology.Placement;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The strict avalanche test. */
@Command(
    name = "avalanche",
    description =
        "Flips each bit of random keys, and shows how far from 50%% each bit of the slot flips. The layout is 8x32 by default.",
    footer = {
      "%nExample:",
      "  db-router avalanche --layout 16x256 --html avalanche.html",
      "%nExits with 1 if a hash that --hash or the yml names fails."
    })
public final class Avalanche extends LabCommand {
  private static final int LEAST_TRIALS = 1_000;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "How many random keys to try; 20,000 by default.")
  private int count = 20_000;

  @Option(names = "--html", paramLabel = "FILE", description = "Writes a page of heat maps.")
  private @Nullable Path html;

  @Override
  public Integer call() throws IOException {
    Setup setup = setup(new Layout(8, 32));
    if (setup.layout().slots() == 1 || Integer.bitCount(setup.layout().slots()) != 1) {
      throw new BadInput(
          "At "
              + setup.layout()
              + " not even a perfect hash flips a slot's bits half of the time. Use counts that are powers of two, such as 8x32.");
    }
    if (count < LEAST_TRIALS) {
      throw new BadInput(
          "--count is "
              + count
              + ", so chance would hide any result. Use "
              + LEAST_TRIALS
              + " or more.");
    }
    OutputFiles.check(null, html);
    Map<String, BitFlips> results = new LinkedHashMap<>();
    try (Progress progress = new Progress(err(), "keys tried")) {
      // Folding the case would undo a flip before the hash sees it.
      setup
          .hashes()
          .forEach(
              hash ->
                  results.put(
                      hash.name(),
                      new BitFlips(
                          new Placement(setup.layout(), hash, KeyCase.EXACT), count, progress)));
    }
    String method =
        "%s random keys of %s ASCII characters at %s. A distance from 50%% of up to %s is chance."
            .formatted(
                Text.count(count),
                BitFlips.KEY_LENGTH,
                setup.layout(),
                Text.percent(BitFlips.noise(count)));
    if (html != null) {
      OutputFiles.write(html, file -> draw(results, method, file), err());
    }
    print(results, method);
    return setup.chosen().stream()
            .allMatch(hash -> requireNonNull(results.get(hash.name())).passes())
        ? ALL_WELL
        : FINDING;
  }

  private void print(Map<String, BitFlips> results, String method) {
    TextTable table = new TextTable("hash", "worst", "mean", "verdict");
    results.forEach(
        (hash, flips) ->
            table.add(
                hash,
                Text.percent(flips.distances().getMax()),
                Text.percent(flips.distances().getAverage()),
                verdict(flips)));
    out().println(method);
    out().println();
    table.print(out());
  }

  private static String verdict(BitFlips flips) {
    return flips.passes() ? "passes" : "fails";
  }

  private static void draw(Map<String, BitFlips> results, String method, Writer file)
      throws IOException {
    List<String> inputs =
        IntStream.range(0, BitFlips.INPUT_BITS)
            .mapToObj(
                bit ->
                    "character "
                        + (bit / BitFlips.BITS_PER_CHARACTER + 1)
                        + ", bit "
                        + bit % BitFlips.BITS_PER_CHARACTER)
            .toList();
    try (HeatPage page = new HeatPage("The strict avalanche test", file)) {
      page.paragraph(method, false);
      page.legend(
          "Each cell is a bit of the key and a bit of the slot: flips half of the time",
          "always or never",
          null);
      page.section("Hashes");
      for (Map.Entry<String, BitFlips> result : results.entrySet()) {
        BitFlips flips = result.getValue();
        page.map(
            result.getKey() + " " + verdict(flips),
            !flips.passes(),
            "distance from 50%: worst "
                + Text.percent(flips.distances().getMax())
                + ", mean "
                + Text.percent(flips.distances().getAverage()),
            IntStream.range(0, flips.slotBits()).mapToObj(bit -> "bit " + bit).toList(),
            inputs,
            (out, in) ->
                new HeatPage.Cell(
                    HeatPage.colour(2 * Math.abs(flips.share(out, in) - 0.5)),
                    inputs.get(in) + ": " + Text.percent(flips.share(out, in))));
      }
    }
  }
}

package io.dbrouter.cli.lab;

import io.dbrouter.cli.support.BadInput;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes reports, and never over their own input. */
final class OutputFiles {
  private OutputFiles() {}

  interface Content {
    void writeTo(Writer file) throws IOException;
  }

  /** Fails before the work, for outputs that cannot be written. Null stands for no file. */
  static void check(@Nullable Path input, @Nullable Path... outputs) throws IOException {
    List<Path> used = new ArrayList<>(Stream.ofNullable(input).toList());
    for (Path output : Stream.of(outputs).filter(Objects::nonNull).toList()) {
      if (Files.isDirectory(output)
          || !Files.isDirectory(output.toAbsolutePath().resolveSibling(""))) {
        throw new BadInput(output + " cannot be written. Name a file in a folder that exists.");
      }
      for (Path other : used) {
        if ((Files.exists(output) && Files.exists(other))
            ? Files.isSameFile(output, other)
            : output.normalize().equals(other.normalize())) {
          throw new BadInput(
              output
                  + " is named twice, and would be overwritten. Give each output a file of its own.");
        }
      }
      used.add(output);
    }
  }

  static void write(Path path, Content content, PrintWriter err) {
    try (Writer file = Files.newBufferedWriter(path)) {
      content.writeTo(file);
    } catch (IOException e) {
      throw new BadInput(path + " cannot be written: " + e + ". Name another file.", e);
    }
    err.println("Wrote " + path + ".");
  }
}

package io.dbrouter.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.jayway.jsonpath.JsonPath;
import io.dbrouter.internal.config.RouterProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual true to the code. */
class DocsTest {
  private static final Path ROOT = Path.of("..");

  static List<Path> pages() throws IOException {
    try (Stream<Path> files =
        Files.find(ROOT, 2, (file, unused) -> file.toString().endsWith(".md"))) {
      return files.sorted().toList();
    }
  }

  private static List<MatchResult> find(String regex, Path page) throws IOException {
    return Pattern.compile(regex).matcher(Files.readString(page)).results().toList();
  }

  /** An excerpt may close a type early. */
  private static String squeeze(String code) {
    return code.replaceAll("\\s+", "").replaceFirst("}$", "");
  }

  @ParameterizedTest
  @MethodSource("pages")
  void snippetsComeFromTheCode(Path page) throws IOException {
    for (MatchResult snippet : find("(?s)<!-- from: (\\S+) -->\\s*```\\w*\\s(.*?)```", page)) {
      assertThat(squeeze(Files.readString(ROOT.resolve(snippet.group(1)))))
          .contains(squeeze(snippet.group(2)));
    }
    assertThat(find("(?<!-->\\n)```java", page)).as("Java that names no source").isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void linksLeadSomewhere(Path page) throws IOException {
    for (MatchResult link : find("(?m)(?:]\\(|^\\[\\w+]: )(?!https?:)([^)#\\s]+)", page)) {
      assertThat(page.resolveSibling(link.group(1))).exists();
    }
  }

  private static Stream<String> settings(String prefix, Class<?> record) {
    return Stream.of(record.getRecordComponents())
        .map(
            setting ->
                prefix + setting.getName().replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT));
  }

  @Test
  void theTableOfPropertiesMatchesTheMetadata() throws IOException {
    List<String> known =
        JsonPath.read(
            ROOT.resolve("router-config/target/classes/META-INF/spring-configuration-metadata.json")
                .toFile(),
            "$.properties[*].name");
    // Metadata does not reach into a map's values, and a data source has the defaults' settings.
    Stream<String> inMaps =
        Stream.of(
                settings("groups.*.", RouterProperties.GroupProperties.class),
                settings("tables.*.", RouterProperties.TableProperties.class),
                settings("tables.*.period.", RouterProperties.PeriodProperties.class))
            .flatMap(names -> names);
    List<String> expected =
        Stream.concat(
                known.stream()
                    .filter(
                        name ->
                            !name.startsWith("management.")) // Actuator's own, for every endpoint
                    .map(
                        name ->
                            name.replace("db-router.", "")
                                .replace("datasource-defaults.", "datasources.*.")),
                Stream.concat(inMaps, Stream.of("datasource-defaults")))
            .toList();

    assertThat(find("(?m)^\\| `([\\w.*-]+)` \\|", ROOT.resolve("docs/configuration.md")))
        .extracting(row -> row.group(1))
        .containsExactlyInAnyOrderElementsOf(expected);
  }
}

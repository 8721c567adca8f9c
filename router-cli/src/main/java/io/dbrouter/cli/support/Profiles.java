package io.dbrouter.cli.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.springframework.boot.context.config.ConfigDataEnvironmentUpdateListener;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataResource;
import org.springframework.boot.context.config.StandardConfigDataResource;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;

/**
 * Collects the profiles that a yml knows while Boot reads it. Boot ignores any other, and a command
 * would then work on the databases of another environment.
 */
final class Profiles implements ConfigDataEnvironmentUpdateListener {
  private static final Pattern NAME = Pattern.compile("[^\\s!&|()]+");

  private final Set<String> known = new TreeSet<>();
  private final Set<Resource> read = new HashSet<>();

  @Override
  public void onPropertySourceAdded(
      PropertySource<?> source, ConfigDataLocation location, ConfigDataResource resource) {
    if (resource instanceof StandardConfigDataResource file && read.add(file.getResource())) {
      if (file.getProfile() != null) {
        known.add(file.getProfile());
      }
      documents(file.getResource()).forEach(this::collect);
    }
  }

  /** Boot reports only the active ones, and one for "!prod" knows that profile too. */
  private static List<PropertySource<?>> documents(Resource file) {
    PropertySourceLoader loader =
        String.valueOf(file.getFilename()).matches(".*\\.(properties|xml)")
            ? new PropertiesPropertySourceLoader()
            : new YamlPropertySourceLoader();
    try {
      return loader.load(file.getDescription(), file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void collect(PropertySource<?> document) {
    Binder binder = new Binder(ConfigurationPropertySources.from(document));
    for (String expression :
        binder
            .bind("spring.config.activate.on-profile", Bindable.listOf(String.class))
            .orElse(List.of())) {
      NAME.matcher(expression).results().forEach(name -> known.add(name.group()));
    }
    known.addAll(
        binder
            .bind("spring.profiles.group", Bindable.mapOf(String.class, String[].class))
            .orElse(Map.of())
            .keySet());
  }

  /** Refuses a profile that has no document, no file of its own and no group. */
  void check(List<String> wanted, Path file) {
    for (String profile : wanted) {
      if (!known.contains(profile.strip()) && !profile.equals("default")) {
        throw new BadInput(
            file
                + " has no profile "
                + Text.quoted(profile)
                + (known.isEmpty() ? "" : ", only " + Text.printable(String.join(", ", known)))
                + ". Correct --profile or leave it out. If the profile has a file of its own, that file must be beside this one, and have the same name followed by "
                + Text.quoted("-" + profile)
                + ".");
      }
    }
  }
}

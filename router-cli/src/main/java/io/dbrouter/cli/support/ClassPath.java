package io.dbrouter.cli.support;

import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes the user's own classes and resources visible. */
final class ClassPath {
  private ClassPath() {}

  static ClassLoader of(List<Path> entries, ClassLoader parent) {
    List<URL> urls = new ArrayList<>();
    for (Path entry : entries) {
      if (!Files.exists(entry)) {
        throw new BadInput(
            "--class-path names "
                + entry
                + ", which does not exist. Name jars or folders of classes.");
      }
      urls.add(url(entry.toUri().toString()));
      if (Files.isRegularFile(entry)) {
        urls.add(
            url("jar:" + entry.toUri() + "!/BOOT-INF/classes/")); // a packaged Boot application
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), parent);
  }

  private static URL url(String uri) {
    try {
      return URI.create(uri).toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}

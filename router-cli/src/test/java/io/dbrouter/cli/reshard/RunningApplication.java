package io.dbrouter.cli.reshard;

import static java.util.stream.Collectors.joining;

import io.dbrouter.AllShards;
import io.dbrouter.cli.reshard.Cluster.Yml;
import io.dbrouter.spring.internal.RouterConfig;
import io.dbrouter.spring.internal.RunningRouter;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.core.io.FileSystemResource;

/** The router as an application starts it from a yml, with any SQL. */
final class RunningApplication implements AutoCloseable {
  private final RunningRouter router;
  private final SqlSessionFactory sessions;

  @AllShards
  interface AnySql {
    @Select("${sql}")
    @SuppressWarnings(
        "NonApiType") // MyBatis builds the declared type, and this one keeps the order
    List<LinkedHashMap<String, Object>> read(@Param("sql") String sql);

    @Update("${sql}")
    int write(@Param("sql") String sql);
  }

  RunningApplication(Yml yml) throws IOException {
    StandardEnvironment environment = new StandardEnvironment();
    new YamlPropertySourceLoader()
        .load("yml", new FileSystemResource(yml.file()))
        .forEach(environment.getPropertySources()::addFirst);
    try (URLClassLoader folder =
        new URLClassLoader(
            new URL[] {yml.file().resolveSibling("").toUri().toURL()},
            getClass().getClassLoader())) {
      router =
          RunningRouter.start(
              RouterConfig.bind(environment), List.of(), new DefaultResourceLoader(folder));
    }
    Configuration configuration =
        new Configuration(
            new Environment("test", new JdbcTransactionFactory(), router.engine().dataSource()));
    configuration.addMapper(AnySql.class);
    router.engine().install(configuration);
    sessions = new SqlSessionFactoryBuilder().build(configuration);
  }

  /** Each row as the text of its columns, joined by spaces. */
  List<String> read(String sql) {
    try (SqlSession session = sessions.openSession(true)) {
      return session.getMapper(AnySql.class).read(sql).stream()
          .map(row -> row.values().stream().map(String::valueOf).collect(joining(" ")))
          .toList();
    }
  }

  void write(String... statements) {
    try (SqlSession session = sessions.openSession(true)) {
      Stream.of(statements).forEach(session.getMapper(AnySql.class)::write);
    }
  }

  /** Returns the open transaction that has run the statement. */
  SqlSession begin(String sql) {
    SqlSession session = sessions.openSession(false);
    session.getMapper(AnySql.class).write(sql);
    return session;
  }

  @Override
  public void close() {
    router.close();
  }
}

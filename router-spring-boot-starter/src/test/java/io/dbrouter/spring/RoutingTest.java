package io.dbrouter.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.DBRouter;
import io.dbrouter.RoutingException;
import io.dbrouter.ShardRouter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.transaction.annotation.Transactional;

class RoutingTest {
  record Note(long userId, String body) {}

  interface Base<T> {
    @Insert("INSERT INTO note (user_id, body) VALUES (#{userId}, #{body})")
    void add(T row);
  }

  @DBRouter(key = "userId")
  interface Notes extends Base<Note> {
    /** In XML. */
    List<String> find(Map<String, Object> filter);

    @Select("SELECT COUNT(*) FROM note WHERE body = #{body}")
    int count(String body);

    default void addTwice(Note note) {
      add(note);
      add(note);
    }
  }

  interface Unrouted {
    @Insert("INSERT INTO note (user_id, body) VALUES (#{userId}, #{body})")
    void add(Note note);
  }

  static class Service {
    private final Notes notes;
    private final Unrouted unrouted;

    Service(Notes notes, Unrouted unrouted) {
      this.notes = notes;
      this.unrouted = unrouted;
    }

    @DBRouter(key = "note.userId")
    public void addByServiceRoute(Note note) {
      unrouted.add(note);
    }

    @Transactional
    public void addAll(Note... all) {
      Stream.of(all).forEach(notes::add);
    }
  }

  private final Applications applications = new Applications();

  private ApplicationContextRunner application(String... properties) {
    return applications
        .with(properties)
        .withPropertyValues("db-router.schema=classpath:schema/notes.sql")
        .with(Applications.mapper(Notes.class))
        .with(Applications.mapper(Unrouted.class))
        .withBean(Service.class);
  }

  private List<String> bodies(String database, String table) {
    return applications.physical(database).queryForList("SELECT body FROM " + table, String.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"tables.note.column=user_id", "enabled=true"})
  void routesMappersAndServicesWithOrWithoutATableList(String property) {
    application(property)
        .run(
            context -> {
              Notes notes = context.getBean(Notes.class);
              notes.add(new Note(0, "inherited"));
              notes.addTwice(new Note(1, "default"));
              context.getBean(Service.class).addByServiceRoute(new Note(1, "service"));

              assertThat(notes.find(Map.of("userId", "0"))).containsExactly("inherited");
              assertThat(context.getBean(ShardRouter.class).call(1, () -> notes.count("default")))
                  .isEqualTo(2);
              assertThatThrownBy(() -> notes.count("default"))
                  .isInstanceOf(RoutingException.class)
                  .hasMessageContaining("no route");
            });

    assertThat(bodies("db01", "note_003")).containsExactly("inherited");
    assertThat(bodies("db02", "note_003")).containsExactly("default", "default", "service");
  }

  @Test
  void oneTableInEachDatabaseTakesNoSuffixWithoutAList() {
    application("tbCount=1").run(context -> context.getBean(Notes.class).add(new Note(1, "one")));

    assertThat(bodies("db02", "note")).containsExactly("one");
  }

  @Test
  void followsTheNamePatterns() {
    application(
            "database-pattern=s%d",
            "table-suffix-pattern=_t%d",
            "datasources.s1.url=" + applications.url("s1"),
            "datasources.s2.url=" + applications.url("s2"))
        .run(context -> context.getBean(Notes.class).add(new Note(1, "one")));

    assertThat(bodies("s2", "note_t3")).containsExactly("one");
  }

  @Test
  void aTransactionLearnsItsDatabaseFromItsFirstWrite() {
    application("tables.note.column=user_id")
        .run(
            context -> {
              Service service = context.getBean(Service.class);
              service.addAll(new Note(1, "kept"));

              assertThatThrownBy(() -> service.addAll(new Note(0, "first"), new Note(1, "second")))
                  .isInstanceOf(RoutingException.class)
                  .hasMessageContainingAll("db01", "db02");
            });

    assertThat(bodies("db01", "note_003")).isEmpty();
    assertThat(bodies("db02", "note_003")).containsExactly("kept");
  }
}

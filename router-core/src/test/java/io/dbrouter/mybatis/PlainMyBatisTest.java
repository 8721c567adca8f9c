package io.dbrouter.mybatis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dbrouter.DBRouter;
import io.dbrouter.internal.error.Refusal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** This module has no Spring on its class path. */
class PlainMyBatisTest {
  interface Notes {
    @DBRouter(key = "userId")
    @Insert("INSERT INTO note (user_id, body) VALUES (#{userId}, #{body})")
    void add(@Param("userId") long userId, @Param("body") String body);

    @Select("SELECT body FROM note")
    List<String> bodies();
  }

  private final DataSource db01 = database();
  private final DataSource db02 = database();
  private Sharding sharding;
  private SqlSessionFactory sessions;

  private static DataSource database() {
    JdbcDataSource database = new JdbcDataSource();
    database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
    return database;
  }

  @BeforeEach
  void setUp() {
    sharding =
        Sharding.builder(2, 4)
            .dataSource("db01", db01, db01)
            .dataSource("db02", db02, db02)
            .table("note", "user_id", true)
            .build();
    sharding.createSchema("CREATE TABLE note (user_id BIGINT, body VARCHAR(99))");

    Configuration configuration =
        new Configuration(
            new Environment("sharded", new JdbcTransactionFactory(), sharding.dataSource()));
    configuration.addMapper(Notes.class);
    sharding.install(configuration);
    sessions = new SqlSessionFactoryBuilder().build(configuration);
  }

  private static List<String> bodies(DataSource database, String table) throws SQLException {
    try (Connection connection = database.getConnection();
        ResultSet rows = connection.createStatement().executeQuery("SELECT body FROM " + table)) {
      List<String> bodies = new ArrayList<>();
      while (rows.next()) {
        bodies.add(rows.getString(1));
      }
      return bodies;
    }
  }

  @Test
  void routesByTheAnnotationAndByHand() throws SQLException {
    try (SqlSession session = sessions.openSession(true)) {
      Notes notes = session.getMapper(Notes.class);
      notes.add(0, "zero");
      notes.add(1, "one");

      assertThat(sharding.router().call(0, notes::bodies)).containsExactly("zero");
      assertThat(sharding.router().call(1, notes::bodies)).containsExactly("one");
      assertThatThrownBy(notes::bodies)
          .hasRootCauseInstanceOf(Refusal.class)
          .hasMessageContaining("no route");
    }
    assertThat(bodies(db01, "note_003")).containsExactly("zero");
    assertThat(bodies(db02, "note_003")).containsExactly("one");
  }

  @Test
  void aSessionWritesToOneDatabase() throws SQLException {
    try (SqlSession session = sessions.openSession()) {
      Notes notes = session.getMapper(Notes.class);
      notes.add(0, "zero");

      assertThatThrownBy(() -> notes.add(1, "one")).hasMessageContainingAll("db01", "db02");
      assertThatThrownBy(session::commit).hasMessageContaining("can only roll back");
    }
    assertThat(bodies(db01, "note_003")).isEmpty();
    assertThat(bodies(db02, "note_003")).isEmpty();
  }
}

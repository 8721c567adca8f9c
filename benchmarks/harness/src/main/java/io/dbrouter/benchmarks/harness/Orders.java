package io.dbrouter.benchmarks.harness;

import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

/** The statements. A contender's mapper extends this, and adds its own annotations. */
public interface Orders {
  String COLUMNS = "SELECT id, user_id AS userId, total, note FROM orders";
  String FIND = COLUMNS + " WHERE id = #{id} AND user_id = #{userId}";
  String INSERT = "INSERT INTO orders (id, user_id, total, note) VALUES ";
  String ADD = INSERT + "(#{id}, #{userId}, #{total}, #{note})";
  String ADD_ALL =
      "<script>"
          + INSERT
          + "<foreach collection='rows' item='r' separator=','>(#{r.id}, #{r.userId}, #{r.total}, #{r.note})</foreach></script>";
  String PAY = "UPDATE orders SET note = 'paid' WHERE id = #{id} AND user_id = #{userId}";
  String SEARCH =
      "<script>"
          + COLUMNS
          + "<where>user_id = #{userId}<if test='id > 0'> AND id = #{id}</if><if test='total % 2 == 0'> AND total = #{total}</if></where></script>";
  String LARGEST = COLUMNS + " ORDER BY total DESC, id LIMIT #{limit} OFFSET #{offset}";
  String BY_NOTE = "SELECT note, COUNT(*) AS total FROM orders GROUP BY note ORDER BY note";

  @Select(FIND)
  Order find(Order probe);

  @Insert(ADD)
  int add(Order order);

  @Insert(ADD_ALL)
  int addAll(Batch batch);

  @Update(PAY)
  int pay(Order order);

  @Select(SEARCH)
  List<Order> search(Order probe);

  @Select(BY_NOTE)
  List<Order> countByNote();

  @Select(LARGEST)
  List<Order> largest(@Param("offset") int offset, @Param("limit") int limit);
}

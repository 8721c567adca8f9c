package io.dbrouter.example;

import io.dbrouter.DBRouter;
import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** The SQL names logical tables. The router picks the database and adds the table's suffix. */
@Mapper
interface OrderMapper {
  @DBRouter(key = "userId")
  @Insert(
      """
      INSERT INTO orders (id, user_id, total, placed_at)
      VALUES (#{id}, #{userId}, #{total}, #{placedAt})
      """)
  void insertOrder(Order order);

  @DBRouter(key = "userId")
  @Insert(
      """
      INSERT INTO order_line (order_id, line_no, user_id, product, quantity, unit_price)
      VALUES (#{orderId}, #{lineNo}, #{userId}, #{product}, #{quantity}, #{unitPrice})
      """)
  void insertLine(OrderLine line);

  @DBRouter(key = "userId")
  @Select(
      """
      SELECT id, user_id, total, placed_at
      FROM orders WHERE user_id = #{userId} ORDER BY placed_at DESC, id
      """)
  List<Order> findOrders(String userId);

  @DBRouter(key = "userId")
  @Select(
      """
      SELECT order_id, line_no, user_id, product, quantity, unit_price
      FROM order_line WHERE user_id = #{userId} ORDER BY line_no
      """)
  List<OrderLine> findLines(String userId);

  // The counts have no key, so they run on the shard that the caller has chosen.

  @Select("SELECT COUNT(*) FROM orders")
  long countOrders();

  @Select("SELECT COUNT(*) FROM order_line")
  long countLines();
}

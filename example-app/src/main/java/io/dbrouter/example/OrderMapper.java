package io.dbrouter.example;

import io.dbrouter.AllShards;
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

  // Each of these is split by the shards of its elements.

  @DBRouter(key = "userId")
  @Insert(
      """
      <script>
      INSERT INTO orders (id, user_id, total, placed_at) VALUES
      <foreach collection="orders" item="o" separator=",">
        (#{o.id}, #{o.userId}, #{o.total}, #{o.placedAt})
      </foreach>
      </script>
      """)
  int insertOrders(List<Order> orders);

  @DBRouter(key = "userId")
  @Insert(
      """
      <script>
      INSERT INTO order_line (order_id, line_no, user_id, product, quantity, unit_price) VALUES
      <foreach collection="lines" item="l" separator=",">
        (#{l.orderId}, #{l.lineNo}, #{l.userId}, #{l.product}, #{l.quantity}, #{l.unitPrice})
      </foreach>
      </script>
      """)
  int insertLines(List<OrderLine> lines);

  @AllShards
  @Select(
      """
      SELECT id, user_id, total, placed_at FROM orders
      ORDER BY placed_at DESC, id LIMIT #{limit} OFFSET #{offset}
      """)
  List<Order> newestOrders(int offset, int limit);

  @AllShards
  @Select("SELECT COUNT(*) AS orders, COALESCE(SUM(total), 0) AS total, AVG(total) FROM orders")
  Revenue revenue();

  // The counts have no key, so they run on the shard that the caller has chosen.

  @Select("SELECT COUNT(*) FROM orders")
  long countOrders();

  @Select("SELECT COUNT(*) FROM order_line")
  long countLines();
}

package io.dbrouter.example;

import java.util.List;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** This mapper has no annotation of the router's: the key in its SQL tells the shard. */
@Mapper
interface PurchaseMapper {
  @Select(
      """
      SELECT product, SUM(quantity) AS quantity, SUM(quantity * unit_price) AS total
      FROM order_line WHERE user_id = #{userId}
      GROUP BY product ORDER BY product
      """)
  List<Purchase> purchasesOf(String userId);
}

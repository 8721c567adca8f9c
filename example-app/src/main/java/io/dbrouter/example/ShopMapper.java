package io.dbrouter.example;

import io.dbrouter.DBRouter;
import java.util.Optional;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** Shops are in the group {@code merchants}, which has its own key and its own counts. */
@Mapper
@DBRouter(group = "merchants", key = "merchantId")
interface ShopMapper {
  @Insert(
      """
      INSERT INTO shop (merchant_id, name, country_code)
      VALUES (#{merchantId}, #{name}, #{countryCode})
      """)
  void insert(NewShop shop);

  @Select(
      """
      SELECT s.merchant_id, s.name, c.name AS country
      FROM shop s JOIN country c ON c.code = s.country_code
      WHERE s.merchant_id = #{merchantId}
      """)
  Optional<Shop> find(long merchantId);
}

package io.dbrouter.example;

import java.time.LocalDate;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** The date chooses the monthly table of a new row, and the tables that a query reads. */
@Mapper
interface VisitMapper {
  @Insert("INSERT INTO visit (merchant_id, seen_on) VALUES (#{merchantId}, #{day})")
  void insert(long merchantId, LocalDate day);

  @Select(
      """
      SELECT COUNT(*) FROM visit
      WHERE merchant_id = #{merchantId} AND seen_on BETWEEN #{first} AND #{last}
      """)
  long count(long merchantId, LocalDate first, LocalDate last);
}

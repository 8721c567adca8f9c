package io.dbrouter.example;

import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;

/** A broadcast table needs no route. A write reaches every copy, and a read uses one. */
@Mapper
interface CountryMapper {
  @Insert("INSERT INTO country (code, name) VALUES (#{code}, #{name})")
  void insert(Country country);

  @Select("SELECT code, name FROM country ORDER BY code")
  List<Country> findAll();
}
